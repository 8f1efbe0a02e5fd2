// Walks a stack by the collector's rules. Whatever the stack and the rules hold, it ends, and reads only what
// StackReader allows. Safe in signal handlers.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "probe/system/stack_memory.h"
#include "wire/record.h"
#include "wire/unwind_rule.h"

namespace nexus::probe {

class Unwinder {
 public:
  // What to do at a frame that has no rule yet.
  enum class Unknown : uint8_t { Stop, Guess };

  Unwinder(const wire::RuleTable& rules, StackReader& stack, const wire::Registers& start)
      : rules_(rules), stack_(stack), at_(start) {}

  // Stores the keys of up to `capacity` frames. After NoRule, position() is the first frame not stored.
  template <Unknown OnUnknown = Unknown::Stop>
  [[gnu::always_inline]] wire::Ending walk(uint64_t* frames, size_t capacity) {
    next_ = frames;
    first_ = frames;
    end_ = frames + capacity;
    while (at_.key != 0) {
      if (next_ == end_) return wire::Ending::Truncated;
      const uint64_t entry = rules_.entry(at_.key);
      wire::Rule rule;
      bool stepped = false;
      if (entry == at_.key) {
        *next_++ = at_.key;
        stepped = follow_frame_pointers();
      } else if (wire::RuleTable::decode(entry, at_.key, rule)) {
        *next_++ = at_.key;
        if (rule.return_address == wire::Rule::Return::None) return wire::Ending::Complete;
        stepped = apply(rule);
      } else if (OnUnknown == Unknown::Guess) {
        *next_++ = at_.key | wire::kGuessed;
        stepped = follow_frame_pointers();
      } else {
        return wire::Ending::NoRule;
      }
      if (!stepped) break;
    }
    return wire::Ending::Incomplete;
  }

  [[nodiscard]] size_t count() const { return static_cast<size_t>(next_ - first_); }
  [[nodiscard]] const wire::Registers& position() const { return at_; }

  // Whether the last run of frame pointers led past `frame` without touching it, so that it is no live frame.
  [[nodiscard]] bool skipped(uint64_t frame) const {
    if (frame <= run_start_ || frame >= run_end_) return false;
    uint64_t record = run_start_;
    while (record < frame) record = StackReader::word(record);
    return record != frame;
  }

 private:
  // Takes one checked step, then as many as are plain and stay nearby on the thread's own stack.
  [[gnu::always_inline]] bool follow_frame_pointers() {
    uint64_t record = at_.fp;
    if (record < at_.sp || (!stack_.is_near_record(record) && !stack_.reach_record(record))) return false;
    if (at_.sp != run_end_ + 16) run_start_ = record;
    // Records up to here need no question to the kernel. On another stack there are none.
    const uint64_t last_record =
        std::min(record + kPage - 16, std::max(stack_.trusted_top(), record + 16) - 16);
    const wire::RuleTable& rules = rules_;
    uint64_t* const end = end_;
    ptrdiff_t next = next_ - end;
    uint64_t caller = StackReader::word(record);
    uint64_t key = cpu::strip_signature(StackReader::word(record + 8));
#pragma GCC unroll 2
    for (; next != 0; ++next) {
      // The rotation makes a misaligned record a distant one.
      if (caller <= record || std::rotr(last_record - caller, 3) >= kPage / 8 || rules.entry(key) != key ||
          key == 0)
        break;
      end[next] = key;
      record = caller;
      caller = StackReader::word(record);
      key = cpu::strip_signature(StackReader::word(record + 8));
    }
    next_ = end + next;
    run_end_ = record;
    stack_.advance(record);
    at_ = {key, record + 16, caller, 0};
    return true;
  }

  [[gnu::always_inline]] bool apply(const wire::Rule& rule) {
    using Return = wire::Rule::Return;
    const uint64_t base = (rule.from_fp ? at_.fp : at_.sp) + (uint64_t{rule.base_words} * 8);
    const uint64_t saved_fp = base - (uint64_t{rule.saved_fp_words} * 8);
    if (base < at_.sp || (rule.saved_fp_words != 0 && !stack_.reach(saved_fp))) return false;
    uint64_t key = at_.link;
    if (rule.return_address == Return::InLinkRegister && key == 0) return false;
    if (rule.return_address != Return::InLinkRegister) {
      const uint64_t slot = rule.return_address == Return::BelowBase ? base - 8 : saved_fp + 8;
      if (base == at_.sp || !stack_.reach(slot)) return false;
      key = cpu::strip_signature(StackReader::word(slot));
      stack_.advance(slot);
    }
    at_ = {key, base, rule.saved_fp_words != 0 ? StackReader::word(saved_fp) : at_.fp, 0};
    return true;
  }

  const wire::RuleTable& rules_;
  StackReader& stack_;
  wire::Registers at_;
  uint64_t* first_ = nullptr;
  uint64_t* next_ = nullptr;
  uint64_t* end_ = nullptr;
  uint64_t run_start_ = 0;
  uint64_t run_end_ = 0;
};

}  // namespace nexus::probe
