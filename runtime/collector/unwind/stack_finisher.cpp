#include "collector/unwind/stack_finisher.h"

#include <algorithm>

#include "collector/unwind/instructions.h"

namespace nexus::collector {
namespace {

using Root = Stack::Root;

// What a caller may push beyond its fixed frame, as arguments.
constexpr uint64_t kArgumentRoom = 256;
constexpr int kMostTrials = 16;

Root root_of(wire::Ending ending) {
  return ending == wire::Ending::Complete    ? Root::None
         : ending == wire::Ending::Truncated ? Root::Truncated
                                             : Root::Incomplete;
}

std::optional<uint64_t> read_word(const RawSample& sample, uint64_t address) {
  const uint64_t offset = address - sample.header.stack_start;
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
  return !rule.base_is_stored && address_of(rule.base, at, 0) == address + 16 && rule.fp == Step{}.fp &&
         rule.return_address == Step{}.return_address;
}

}  // namespace

uint64_t StackFinisher::strip(uint64_t return_address) const {
  return host_.setup().machine == EM_AARCH64 ? return_address & host_.setup().address_mask : return_address;
}

Place StackFinisher::place_of(const RawSample& sample, uint64_t key) {
  // A fiber's first return address is no call's: it points at the start of a function.
  return addresses_.find(key == host_.setup().fiber_root ? key : key - 1, sample.fingerprints);
}

Step StackFinisher::learn(uint64_t key, const Place& place) {
  Step rule = tables_.step_at(place.frame);
  if (key == host_.setup().fiber_root) rule.kind = Step::Kind::Outermost;
  if (place.kind == Place::Kind::Reused) return rule;
  if (rule.is_plain()) {
    host_.header().rules.publish_plain(key);
  } else if (const std::optional<wire::Rule> compact = rule.as_rule()) {
    host_.header().rules.publish(key, *compact);
  }
  return rule;
}

bool StackFinisher::add_walked(const RawSample& sample, std::span<const uint64_t> keys, Stack& stack) {
  for (const uint64_t marked : keys) {
    const uint64_t key = marked & ~wire::kGuessed;
    const Place place = place_of(sample, key);
    if (place.kind == Place::Kind::NotCode && !stack.frames.empty()) return false;
    if (stack.frames.size() == host_.setup().max_depth) {
      stack.root = Root::Truncated;
      return false;
    }
    stack.frames.push_back(place.frame);
    if (place.kind == Place::Kind::Unknown || place.kind == Place::Kind::NotCode) return false;
    if (marked == key) {
      // The probe stepped by a rule that may have been another library's.
      if (place.kind == Place::Kind::Reused) return false;
    } else if (const Step rule = learn(key, place); !rule.is_plain()) {
      if (rule.kind == Step::Kind::Outermost) stack.root = Root::None;
      return false;
    }
  }
  return true;
}

bool StackFinisher::step(const RawSample& sample, const Step& rule, Cursor& cursor) const {
  wire::Registers& at = cursor.at;
  std::optional<uint64_t> base = address_of(rule.base, at, 0);
  if (rule.base_is_stored) base = read_word(sample, *base);
  if (!base || (*base < at.sp && !rule.is_signal_frame)) return false;

  std::optional<uint64_t> key = at.link;
  if (rule.return_address.origin != Step::Origin::Register) {
    if (*base == at.sp) return false;
    key = read_word(sample, address_of(rule.return_address, at, *base));
  }
  std::optional<uint64_t> fp = at.fp;
  if (rule.fp.origin != Step::Origin::Register) {
    const uint64_t slot = address_of(rule.fp, at, *base);
    fp = read_word(sample, slot);
    cursor.knows_fp = true;
    cursor.met_anchor |= slot == sample.header.scope_frame;
  }
  if (!key || !fp || *key == 0) return false;
  // A signal frame holds the interrupted pc, not a return address.
  at = {strip(*key) + (rule.is_signal_frame ? 1 : 0), *base, *fp, 0};
  return true;
}

// NOLINTNEXTLINE(misc-no-recursion): once, since recover_fp supplies the frame pointer
Stack::Root StackFinisher::walk(const RawSample& sample, Cursor& cursor, Stack& stack) {
  const wire::RecordHeader& header = sample.header;
  for (;;) {
    last_sp_ = cursor.at.sp;
    const Place place = place_of(sample, cursor.at.key);
    if (place.kind == Place::Kind::NotCode && !stack.frames.empty()) return Root::Incomplete;
    if (stack.frames.size() >= host_.setup().max_depth) return Root::Truncated;
    stack.frames.push_back(place.frame);
    if (place.kind == Place::Kind::Unknown || place.kind == Place::Kind::NotCode) return Root::Incomplete;

    const Step rule = learn(cursor.at.key, place);
    if (rule.kind != Step::Kind::Steps)
      return rule.kind == Step::Kind::Outermost ? Root::None : Root::Incomplete;
    // The kernel, not a call, made this return address.
    if (rule.is_signal_frame) ++stack.frames.back().address;
    if (!cursor.knows_fp && rule.base.origin == Step::Origin::Fp)
      return recover_fp(sample, rule, cursor, stack);
    if (header.tail_anchor != 0 && has_record_at(rule, cursor.at, header.tail_anchor)) {
      stack.root = Root::Incomplete;
      return add_walked(sample, sample.tail, stack) ? root_of(header.tail_ending) : stack.root;
    }
    if (!step(sample, rule, cursor)) return Root::Incomplete;
  }
}

// The kernel tells a blocked thread's stack pointer only. Old frame records lie all over a stack, so a candidate
// must be where the function's prologue puts it, or be reached by a call of this very function.
// NOLINTNEXTLINE(misc-no-recursion)
Stack::Root StackFinisher::recover_fp(const RawSample& sample, const Step& rule, const Cursor& cursor,
                                      Stack& stack) {
  const Frame frame = stack.frames.back();
  const std::optional<uint64_t> start = tables_.function_start(frame);
  if (!start) return Root::Incomplete;
  const Frame function{frame.binary, *start};
  const std::optional<uint64_t> size = fixed_frame_size(function);
  const uint64_t lowest = cursor.at.sp + size.value_or(0);
  const uint64_t anchor = sample.header.scope_frame;
  const bool must_meet_anchor = !cursor.met_anchor && anchor >= cursor.at.sp && read_word(sample, anchor + 8);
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
    if (!step(sample, rule, trial)) continue;
    const Root root = walk(sample, trial, stack);
    if (root == Root::Truncated ||
        (must_meet_anchor ? trial.met_anchor : root == Root::None || target == function))
      return root;
    stack.frames.resize(depth);
  }
  return Root::Incomplete;
}

Stack StackFinisher::finish(const RawSample& sample) {
  Stack stack{{}, Root::Incomplete};
  last_sp_ = 0;
  stack.frames.reserve(sample.frames.size() + 8);
  if (!add_walked(sample, sample.frames, stack)) return stack;
  Cursor cursor{sample.header.registers, sample.header.state != wire::ThreadState::Asleep};
  stack.root = sample.header.ending == wire::Ending::NoRule ? walk(sample, cursor, stack)
                                                            : root_of(sample.header.ending);
  return stack;
}

bool StackFinisher::rules_out(const RawSample& sample, const Stack& stack, const wire::RecordScope& scope) {
  if (stack.root != Root::None || scope.frame <= sample.header.registers.sp || scope.frame >= last_sp_)
    return false;
  return std::ranges::find(stack.frames, place_of(sample, strip(scope.return_address)).frame) ==
         stack.frames.end();
}

}  // namespace nexus::collector
