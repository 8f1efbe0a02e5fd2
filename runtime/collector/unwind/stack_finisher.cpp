#include "collector/unwind/stack_finisher.h"

#include <algorithm>

#include "collector/unwind/instructions.h"

namespace nexus::collector {
namespace {

using Root = Stack::Root;
using Arrival = FrameFacts::Arrival;

// What a caller may push beyond its fixed frame, as arguments.
constexpr uint64_t kArgumentRoom = 256;
constexpr int kMostTrials = 16;
// A frame with no table and no return is not taken to be larger than this.
constexpr uint64_t kLargestGuessedFrame = 8192;

Root root_of(wire::Ending ending) {
  return ending == wire::Ending::Complete    ? Root::None
         : ending == wire::Ending::Truncated ? Root::Truncated
         : ending == wire::Ending::Lost      ? Root::Lost
                                             : Root::Incomplete;
}

// Some fibers start with a null return address. No thread does.
Root root_at_null(const RawSample& sample) {
  return sample.header.is_on_fiber != 0 ? Root::None : Root::Incomplete;
}

bool has_no_way_back(const FrameFacts& facts) {
  return facts.arrival == Arrival::Trampoline &&
         (facts.step.kind == Step::Kind::NeverReturns || facts.step.kind == Step::Kind::Outermost);
}

std::optional<uint64_t> read_word(const RawSample& sample, uint64_t address) {
  const wire::RecordHeader& header = sample.header;
  uint64_t offset = address - header.stack_start;
  if (const uint64_t first_size = uint64_t{header.alternate_words} * 8;
      first_size != 0 && offset >= first_size) {
    if (address < header.interrupted_start) return std::nullopt;
    offset = first_size + (address - header.interrupted_start);
  }
  if (offset % 8 != 0 || offset / 8 >= sample.stack.size()) return std::nullopt;
  return sample.stack[offset / 8];
}

uint64_t address_of(const Step::Saved& saved, const wire::Registers& at, uint64_t base) {
  const uint64_t origin = saved.origin == Step::Origin::Sp   ? at.sp
                          : saved.origin == Step::Origin::Fp ? at.fp
                                                             : base;
  return origin + static_cast<uint64_t>(saved.offset);
}

// Whether the frame's record is at `address`, with the caller's stack right above it.
bool has_record_at(const Step& rule, const wire::Registers& at, uint64_t address) {
  return !rule.offset_of_stored_base && address_of(rule.base, at, 0) == address + 16 &&
         rule.fp == Step{}.fp && rule.return_address == Step{}.return_address;
}

}  // namespace

uint64_t StackFinisher::strip(uint64_t return_address) const {
  return program_.setup.machine == EM_AARCH64 ? return_address & program_.setup.address_mask : return_address;
}

Place StackFinisher::place_of(const RawSample& sample, uint64_t key) {
  return addresses_.find(key - 1, sample.fingerprints);
}

// The first return address of a fiber was put there by hand, so no call comes before it.
bool StackFinisher::is_root(const RawSample& sample, const Cursor& cursor, const FrameFacts& facts) const {
  if (cursor.pause == Pause::Call && cursor.at.key == program_.setup.fiber_root) return true;
  const bool is_on_fiber = sample.header.is_on_fiber != 0;
  if (facts.arrival == Arrival::FunctionStart) return is_on_fiber && !cursor.was_guessed;
  if (facts.arrival != Arrival::Trampoline || facts.step.kind == Step::Kind::Steps) return false;
  return is_on_fiber || (has_no_way_back(facts) && !cursor.was_guessed);
}

void StackFinisher::publish(uint64_t key, Place::Kind place, const Step& step) {
  // Anywhere else other code may come to lie, and the probe could not tell.
  if (place != Place::Kind::Stable || program_.probe == nullptr) return;
  if (step.is_plain()) {
    program_.probe->rules.publish_plain(key);
  } else if (const std::optional<wire::Rule> rule = step.as_rule()) {
    program_.probe->rules.publish(key, *rule);
  }
}

StackFinisher::Admission StackFinisher::admit(const RawSample& sample, const Cursor& cursor, Stack& stack) {
  const uint64_t key = cursor.at.key;
  const Place place = place_of(sample, key);
  if (place.kind == Place::Kind::NotCode && !stack.frames.empty()) return {Root::Incomplete};
  if (stack.frames.size() >= program_.setup.max_depth) return {Root::Truncated};
  if (place.kind == Place::Kind::Unknown || place.kind == Place::Kind::NotCode) {
    stack.frames.push_back(place.frame);
    return {Root::Incomplete};
  }
  const FrameFacts facts = facts_.of(place.frame, cursor.pause);
  // Where no call has made the address, the byte before it may belong to some other function.
  const Frame at_key{place.frame.binary, place.frame.address + 1};
  if (is_root(sample, cursor, facts)) {
    stack.frames.push_back(at_key);
    // Any other root is one only on a fiber, which the probe's rules cannot say.
    if (has_no_way_back(facts) || key == program_.setup.fiber_root)
      publish(key, place.kind, {.kind = Step::Kind::Outermost});
    return {Root::None};
  }
  const bool may_go_on = facts.arrival == Arrival::Trampoline && facts.step.kind != Step::Kind::Outermost;
  if (facts.arrival != Arrival::AfterCall && !may_go_on) return {Root::Incomplete};
  stack.frames.push_back(facts.step.is_signal_frame ? at_key : place.frame);
  publish(key, place.kind, facts.step);
  if (facts.step.kind == Step::Kind::Outermost) return {Root::None};
  return {std::nullopt, facts, place.kind};
}

std::optional<Root> StackFinisher::add_walked(const RawSample& sample, std::span<const uint64_t> keys,
                                              Pause pause, Stack& stack) {
  for (const uint64_t marked : keys) {
    const Cursor cursor{{marked & ~wire::kGuessed, 0, 0, 0}, std::exchange(pause, Pause::Call), true};
    const Frame* passed = passed_.find(marked, cursor.pause);
    if (passed != nullptr && stack.frames.size() < program_.setup.max_depth) {
      stack.frames.push_back(*passed);
      continue;
    }
    const Admission admitted = admit(sample, cursor, stack);
    if (admitted.root) return admitted.root;
    // The probe has assumed a frame pointer, or else has used a rule that may have been another library's.
    const bool holds = (marked & wire::kGuessed) != 0 ? admitted.facts.step.is_plain()
                                                      : admitted.place == Place::Kind::Stable;
    if (!holds) return Root::Incomplete;
    // A guess shows that the probe lacks the rule, and any other arrival may be the root of a fiber.
    if (marked == cursor.at.key && admitted.facts.arrival == Arrival::AfterCall &&
        addresses_.is_lasting(marked - 1)) {
      passed_.add(marked, cursor.pause, stack.frames.back());
    }
  }
  return std::nullopt;
}

// Returns the root if there is no caller to step to.
std::optional<Root> StackFinisher::step(const RawSample& sample, const Step& rule, Cursor& cursor) const {
  wire::Registers& at = cursor.at;
  std::optional<uint64_t> base = address_of(rule.base, at, 0);
  if (rule.offset_of_stored_base) base = read_word(sample, *base);
  if (!base) return Root::Incomplete;
  *base += static_cast<uint64_t>(rule.offset_of_stored_base.value_or(0));
  if (*base < at.sp && !rule.is_signal_frame) return Root::Incomplete;

  std::optional<uint64_t> key = at.link != 0 ? std::optional(at.link) : std::nullopt;
  if (rule.return_address.origin != Step::Origin::Register) {
    if (*base == at.sp) return Root::Incomplete;
    key = read_word(sample, address_of(rule.return_address, at, *base));
  }
  std::optional<uint64_t> fp = at.fp;
  if (rule.fp.origin != Step::Origin::Register) {
    const uint64_t slot = address_of(rule.fp, at, *base);
    // GCC's tables do not tell that an epilogue has restored it, and a copy from outside lacks what has been popped.
    const bool was_popped = slot < at.sp && slot < sample.header.stack_start && cursor.pause == Pause::Signal;
    fp = was_popped ? at.fp : read_word(sample, slot);
    cursor.knows_fp = true;
    cursor.met_scope |= slot == sample.header.scope_frame;
  }
  if (!key || !fp) return Root::Incomplete;
  if (*key == 0) return cursor.was_guessed ? Root::Incomplete : root_at_null(sample);
  // A signal frame holds the interrupted pc, not a return address.
  at = {strip(*key) + (rule.is_signal_frame ? 1 : 0), *base, *fp, 0};
  cursor.pause = rule.is_signal_frame ? Pause::Signal : Pause::Call;
  return std::nullopt;
}

bool StackFinisher::is_return_address(const RawSample& sample, uint64_t word) {
  const uint64_t key = strip(word);
  return addresses_.may_be_code(key - 1) && facts_.may_return_to(place_of(sample, key).frame);
}

bool StackFinisher::leads_to_caller(const RawSample& sample, const Step& rule, Cursor cursor) {
  return !step(sample, rule, cursor) && is_return_address(sample, cursor.at.key);
}

// Interpreters jump from one piece of code to the next, and never show a return. Their frame pointer is followed
// only if no return address lies before its record, since then it cannot pass over a caller, or if a prologue shows that it is their own.
std::optional<Step> StackFinisher::guess_step(const RawSample& sample, const Cursor& cursor,
                                              bool seems_to_keep_fp) {
  const wire::Registers& at = cursor.at;
  const bool is_leaf = cursor.pause != Pause::Call;
  if (is_leaf && program_.setup.machine == EM_X86_64) {
    // The prologue may have done nothing yet, or only have pushed the caller's frame pointer.
    const int64_t pushed = cursor.knows_fp && read_word(sample, at.sp) == at.fp ? 8 : 0;
    if (is_return_address(sample, read_word(sample, at.sp + static_cast<uint64_t>(pushed)).value_or(0)))
      return Step{.base = {Step::Origin::Sp, pushed + 8}, .fp = {Step::Origin::Register, 0}};
  }
  const std::optional<uint64_t> return_address = read_word(sample, at.fp + 8);
  if (!cursor.knows_fp || at.fp - at.sp > kLargestGuessedFrame || !return_address ||
      (is_leaf && at.link != 0 && at.link != strip(*return_address))) {
    return std::nullopt;
  }
  for (uint64_t address = at.sp; address <= at.fp && !seems_to_keep_fp; address += 8) {
    if (is_return_address(sample, read_word(sample, address).value_or(0))) return std::nullopt;
  }
  return Step{};
}

// Returns the register's value in the stack's last frame. Its callee has saved that, or else has left it as it was at the signal.
std::optional<uint64_t> StackFinisher::read_register(const RawSample& sample, const Cursor& cursor,
                                                     const Stack& stack, unsigned number) {
  if (const size_t depth = stack.frames.size(); depth > 1) {
    const std::optional<Step::Saved> place = facts_.place_of_register(stack.frames[depth - 2], number);
    if (place && place->origin == Step::Origin::Base) {
      const uint64_t slot = address_of(*place, cursor.at, cursor.at.sp);
      const bool was_popped = depth == 2 && sample.frames.empty() && slot < sample.header.stack_start;
      if (!was_popped) return read_word(sample, slot);
    } else if (!place || place->origin != Step::Origin::Register || depth > 2) {
      return std::nullopt;
    }
  }
  if (number >= sample.general_registers.size()) return std::nullopt;
  return sample.general_registers[number];
}

std::optional<Step> StackFinisher::choose_step(const RawSample& sample, const Admission& admitted,
                                               Cursor& cursor, const Stack& stack) {
  const FrameFacts& facts = admitted.facts;
  if (facts.step.kind == Step::Kind::FromRegister) {
    const std::optional<uint64_t> value = read_register(sample, cursor, stack, facts.step.base_register);
    if (!value) return std::nullopt;
    Step rule = facts.step;
    rule.base = {Step::Origin::Sp,
                 static_cast<int64_t>(*value - cursor.at.sp + static_cast<uint64_t>(rule.base.offset))};
    cursor.was_guessed = false;
    return rule;
  }
  const bool has_step = facts.step.kind == Step::Kind::Steps;
  // The callees of generated code may pop its arguments, and then its way to a return misleads.
  const bool is_in_doubt = admitted.place == Place::Kind::Generated && !facts.is_from_table &&
                           !facts.step.is_signal_frame && cursor.knows_fp;
  cursor.was_guessed = !has_step || (is_in_doubt && !leads_to_caller(sample, facts.step, cursor));
  return cursor.was_guessed ? guess_step(sample, cursor, facts.seems_to_keep_fp) : facts.step;
}

Root StackFinisher::walk(const RawSample& sample, Cursor& cursor, Stack& stack) {
  const wire::RecordHeader& header = sample.header;
  for (;;) {
    last_sp_ = cursor.at.sp;
    const Admission admitted = admit(sample, cursor, stack);
    if (admitted.root) return *admitted.root;
    // A fiber's trampoline may also call the fiber's function, and trap if that returns.
    if (admitted.facts.step.kind == Step::Kind::NeverReturns && cursor.pause == Pause::Call &&
        header.is_on_fiber != 0)
      return Root::None;
    const std::optional<Step> rule = choose_step(sample, admitted, cursor, stack);
    if (!rule) return Root::Incomplete;
    if (!cursor.knows_fp && rule->base.origin == Step::Origin::Fp)
      return recover_fp(sample, *rule, cursor, stack);
    if (header.tail_anchor != 0 && has_record_at(*rule, cursor.at, header.tail_anchor)) {
      const size_t depth = stack.frames.size();
      const Root root =
          add_walked(sample, sample.tail, Pause::Call, stack).value_or(root_of(header.tail_ending));
      // Where the probe has guessed wrong, the copy may reach further than the tail.
      if (root != Root::Incomplete || !read_word(sample, header.tail_anchor + 16)) return root;
      stack.frames.resize(depth);
    }
    if (const std::optional<Root> root = step(sample, *rule, cursor)) return *root;
  }
}

// The kernel tells a blocked thread's stack pointer only. Old frame records lie all over a stack, so a candidate
// must be where the function's prologue puts it, or be reached by a call of this very function.
Stack::Root StackFinisher::recover_fp(const RawSample& sample, const Step& rule, const Cursor& cursor,
                                      Stack& stack) {
  const Frame frame = stack.frames.back();
  const std::optional<uint64_t> start = facts_.function_start(frame);
  if (!start) return Root::Incomplete;
  const Frame function{frame.binary, *start};
  const std::optional<uint64_t> size = fixed_frame_size(function);
  const uint64_t lowest = cursor.at.sp + size.value_or(0);
  const uint64_t anchor = sample.header.scope_frame;
  const bool must_meet_anchor = !cursor.met_scope && anchor >= cursor.at.sp && read_word(sample, anchor + 8);
  const size_t depth = stack.frames.size();

  int candidates = 0;
  for (uint64_t fp = lowest; candidates < kMostTrials && (!must_meet_anchor || fp <= anchor); fp += 8) {
    const std::optional<uint64_t> return_address = read_word(sample, fp + 8);
    if (!return_address) break;
    const bool is_expected = size && fp == lowest;
    const bool is_near = size && fp - lowest <= kArgumentRoom;
    if (*return_address >> 12 == 0) continue;
    const Place caller = place_of(sample, strip(*return_address));
    if (caller.kind == Place::Kind::NotCode) continue;
    const std::optional<Frame> target = direct_call_target(caller.frame);
    if (!is_expected && target != function && !(is_near && (!target || fp == anchor))) continue;

    ++candidates;
    Cursor trial = cursor;
    trial.at.fp = fp;
    trial.knows_fp = true;
    if (step(sample, rule, trial)) continue;
    const Root root = walk(sample, trial, stack);
    if (root == Root::Truncated ||
        (must_meet_anchor ? trial.met_scope : root == Root::None || target == function))
      return root;
    stack.frames.resize(depth);
  }
  return Root::Incomplete;
}

Stack StackFinisher::finish(const RawSample& sample) {
  Stack stack = find_frames(sample);
  if (sample.await_words.size() >= 2) add_awaiters(sample, stack);
  return stack;
}

// The running coroutine's frame is the one below its return address. One function may have resumed several coroutines
// on this stack, and then the code tells which.
void StackFinisher::add_awaiters(const RawSample& sample, Stack& stack) {
  const auto is_caller = is_caller_of(sample, sample.await_words[0]);
  const auto is_own = [&, code = place_of(sample, sample.await_words[1]).frame](const Frame& frame) {
    return frame.binary == code.binary && facts_.function_start(frame) == facts_.function_start(code);
  };
  for (uint32_t count = 1; count < stack.frames.size(); ++count) {
    if (!is_caller(stack.frames[count])) continue;
    if (stack.coroutine_frames != 0 && is_own(stack.frames[stack.coroutine_frames - 1])) break;
    if (stack.coroutine_frames == 0 || is_own(stack.frames[count - 1])) stack.coroutine_frames = count;
  }
  if (stack.coroutine_frames == 0) return;
  for (const uint64_t word : std::span(sample.await_words).subspan(2))
    stack.awaiters.push_back(
        {place_of(sample, wire::address_in(word)).frame, static_cast<uint32_t>(word >> wire::kPlaceBits)});
}

Stack StackFinisher::find_frames(const RawSample& sample) {
  Stack stack;
  stack.is_stopped = sample.header.is_stopped != 0;
  last_sp_ = 0;
  stack.frames.reserve(sample.frames.size() + sample.tail.size());
  const bool is_asleep = sample.header.state == wire::ThreadState::Asleep;
  const Pause first = is_asleep                           ? Pause::Kernel
                      : sample.header.starts_at_call != 0 ? Pause::Call
                                                          : Pause::Signal;
  if (const std::optional<Root> root = add_walked(sample, sample.frames, first, stack)) {
    stack.root = *root;
    return stack;
  }
  Cursor cursor{sample.header.registers, sample.frames.empty() ? first : Pause::Call, !is_asleep};
  stack.root = sample.header.ending == wire::Ending::NoRule ? walk(sample, cursor, stack)
               : sample.header.ends_at_null != 0            ? root_at_null(sample)
                                                            : root_of(sample.header.ending);
  return stack;
}

// The frame of a fiber's root or of a signal's return is at the return address itself, and any other just before.
std::function<bool(const Frame&)> StackFinisher::is_caller_of(const RawSample& sample,
                                                              uint64_t return_address) {
  return [caller = place_of(sample, strip(return_address)).frame](const Frame& frame) {
    return frame.binary == caller.binary && frame.address - caller.address <= 1;
  };
}

bool StackFinisher::rules_out(const RawSample& sample, const Stack& stack, const wire::RecordScope& scope) {
  if (stack.root != Root::None || scope.frame <= sample.header.registers.sp || scope.frame >= last_sp_)
    return false;
  return std::ranges::none_of(stack.frames, is_caller_of(sample, scope.return_address));
}

std::optional<Frame> StackFinisher::frame_of(const RawSample& sample, const Stack& stack,
                                             const wire::RecordScope& scope) {
  const auto is_caller = is_caller_of(sample, scope.return_address);
  const auto caller = std::ranges::find_if(stack.frames, is_caller);
  // A call through a pointer may be on the stack twice, for different functions.
  if (caller == stack.frames.begin() || std::ranges::count_if(stack.frames, is_caller) != 1)
    return std::nullopt;
  return *std::prev(caller);
}

}  // namespace nexus::collector
