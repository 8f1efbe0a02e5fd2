#include "collector/unwind/code_walk.h"

#include <absl/container/flat_hash_map.h>
#include <elf.h>

#include <algorithm>
#include <array>
#include <deque>

#include "collector/unwind/decoder.h"

namespace nexus::collector {
namespace {

// What a register holds, in terms of the registers and the stack at the time of the sample.
struct Value {
  Register origin = Register::Other;  // Other if the value is not known
  int64_t offset = 0;
  bool is_loaded = false;  // it is the word at that address, not the address
  bool operator==(const Value&) const = default;
};

struct Path {
  uint64_t next;
  std::array<Value, 3> registers{{{Register::Sp}, {Register::Fp}, {Register::Link}}};
  absl::InlinedVector<std::pair<Value, Value>, 4> stores{};  // addresses and what they hold now
  Value sp_at_call{};
  bool is_after_call = false;
  bool may_have_left_function = false;

  [[nodiscard]] Value get(Register name) const {
    return name != Register::Other ? registers[static_cast<size_t>(name)] : Value{};
  }
  void set(Register name, const Value& value) {
    if (name != Register::Other) registers[static_cast<size_t>(name)] = value;
  }
};

Value plus(const Value& value, int64_t offset) {
  if (offset == 0) return value;
  if (value.origin == Register::Other || value.is_loaded) return {};
  return {value.origin,
          static_cast<int64_t>(static_cast<uint64_t>(value.offset) + static_cast<uint64_t>(offset))};
}

void apply(const Effect& effect, Path& path) {
  const Value sum = plus(path.get(effect.base), effect.offset);
  const bool is_address = (sum.origin == Register::Sp || sum.origin == Register::Fp) && !sum.is_loaded;
  const auto stored = std::ranges::find(path.stores, sum, &std::pair<Value, Value>::first);
  if (effect.kind == Effect::Kind::Copy) {
    path.set(effect.subject, sum);
  } else if (effect.kind == Effect::Kind::Load) {
    const Value as_sampled = is_address ? Value{sum.origin, sum.offset, true} : Value{};
    path.set(effect.subject, stored != path.stores.end() ? stored->second : as_sampled);
  } else if (stored != path.stores.end()) {
    stored->second = path.get(effect.subject);
  } else if (is_address) {
    path.stores.emplace_back(sum, path.get(effect.subject));
  }
}

Step::Origin origin_of(Register name) { return name == Register::Sp ? Step::Origin::Sp : Step::Origin::Fp; }

std::optional<Step::Saved> place_of(Register name, const Path& path) {
  const Value value = path.get(name);
  const Value base = path.get(Register::Sp);
  if (value == Value{name}) return Step::Saved{Step::Origin::Register, 0};
  if (!value.is_loaded) return std::nullopt;
  if (value.origin == base.origin && !base.is_loaded)
    return Step::Saved{Step::Origin::Base, value.offset - base.offset};
  return Step::Saved{origin_of(value.origin), value.offset};
}

std::optional<Step> step_at_return(const Path& path) {
  const Value base = path.get(Register::Sp);
  const std::optional<Step::Saved> fp = place_of(Register::Fp, path);
  const std::optional<Step::Saved> return_address = place_of(Register::Link, path);
  if (!fp || !return_address || (base.origin != Register::Sp && base.origin != Register::Fp))
    return std::nullopt;
  // After a call that never returns comes the next function. Its return undoes nothing of this frame.
  if (path.may_have_left_function && base == plus(path.sp_at_call, 8)) return std::nullopt;
  return Step{.base = {origin_of(base.origin), base.offset},
              .offset_of_stored_base = base.is_loaded ? std::optional<int64_t>(0) : std::nullopt,
              .fp = *fp,
              .return_address = *return_address};
}

constexpr size_t kMostVisits = 3;

class CodeWalk {
 public:
  CodeWalk(const Code& code, size_t budget) : code_(code), budget_(budget) {}

  Step run(const Path& start) {
    for (paths_ = {start}; !paths_.empty();) {
      Path path = std::move(paths_.front());
      paths_.pop_front();
      if (const std::optional<Step> step = follow(path)) return *step;
    }
    return {.kind = has_met_trap_ && !has_lost_a_path_ ? Step::Kind::NeverReturns : Step::Kind::Unknown};
  }

 private:
  std::optional<Instruction> decode(uint64_t address) {
    constexpr size_t kLongestInstruction = 15;
    if (address < chunk_start_ || address - chunk_start_ + kLongestInstruction > chunk_.size()) {
      chunk_start_ = address;
      chunk_ = code_.read(address, buffer_);
    }
    const std::span<const uint8_t> bytes = chunk_.subspan(address - chunk_start_);
    return code_.machine == EM_AARCH64 ? decode_aarch64(bytes, address) : decode_x86_64(bytes, address);
  }

  // A path that has run past a call that never returns must not keep the true one from an instruction.
  bool is_first_visit(const Path& path) {
    auto& earlier = visited_[path.next];
    const Value sp = path.get(Register::Sp);
    if (earlier.size() == kMostVisits || std::ranges::find(earlier, sp) != earlier.end()) return false;
    earlier.push_back(sp);
    return true;
  }

  // Paths without a call come first, since a call may never return.
  std::optional<Step> follow(Path& path) {
    using Flow = Instruction::Flow;
    while (is_first_visit(path)) {
      const std::optional<Instruction> instruction =
          ++followed_ <= budget_ ? decode(path.next) : std::nullopt;
      const Flow flow = instruction ? instruction->flow : Flow::ComputedJump;
      has_met_trap_ |= flow == Flow::Trap;
      has_lost_a_path_ |= flow == Flow::ComputedJump || flow == Flow::Return;
      if (!instruction || flow == Flow::Trap || flow == Flow::ComputedJump) break;
      for (const Effect& effect : instruction->effects) apply(effect, path);
      if (flow == Flow::Return) return step_at_return(path);
      note_signs_of_a_new_function(path, flow);
      path.next = flow == Flow::Jump ? instruction->target : path.next + instruction->size;
      if (flow == Flow::Branch) paths_.emplace_front(path).next = instruction->target;
      if (flow == Flow::Call) {
        paths_.push_back(path);
        break;
      }
    }
    return std::nullopt;
  }

  // A function that follows a call has padding before it, or a prologue that goes deeper than the call.
  void note_signs_of_a_new_function(Path& path, Instruction::Flow flow) const {
    const Value sp = path.get(Register::Sp);
    const bool is_deeper = sp.origin == path.sp_at_call.origin && sp.offset < path.sp_at_call.offset;
    // Generated code has data after some of its calls, and never calls without a frame.
    const bool may_be_data = code_.is_generated && path.sp_at_call.origin != Register::Other;
    path.may_have_left_function |=
        is_deeper || may_be_data || (path.is_after_call && flow == Instruction::Flow::Padding);
    path.is_after_call = flow == Instruction::Flow::Call;
    if (path.is_after_call && !path.may_have_left_function) path.sp_at_call = sp;
  }

  const Code& code_;
  size_t budget_;
  std::deque<Path> paths_;
  size_t followed_ = 0;
  absl::flat_hash_map<uint64_t, absl::InlinedVector<Value, kMostVisits>>
      visited_;  // with these stack pointers
  bool has_met_trap_ = false;
  bool has_lost_a_path_ = false;
  std::array<uint8_t, 512> buffer_{};
  uint64_t chunk_start_ = 0;
  std::span<const uint8_t> chunk_;
};

}  // namespace

Step step_by_following(const Code& code, uint64_t next, bool follows_call, size_t budget) {
  Path start{next};
  if (follows_call) {
    start.set(Register::Link, {});
    start.sp_at_call = start.get(Register::Sp);
    start.is_after_call = true;
  }
  return CodeWalk(code, budget).run(start);
}

}  // namespace nexus::collector
