// The input is registers, rules and the words of a stack that lies between guards. A walk must not fault.
#include <algorithm>
#include <memory>
#include <vector>

#include "../unit/probe/guarded_memory.h"
#include "input.h"
#include "probe/unwind/unwinder.h"
#include "require.h"

namespace {

using namespace nexus;
using probe::Unwinder;

constexpr uint64_t kSize = probe::GuardedMemory::kLargestPage;
const probe::GuardedMemory stack(kSize);
// All keys share this many entries of the table, which are quick to reset.
constexpr uint64_t kKeys = 16;
const auto rules = std::make_unique<wire::RuleTable>();

uint64_t take_key(Input& input) { return (uint64_t{input.below(2)} << 16) + input.below(kKeys); }

// Raw bytes would hardly ever point at the stack, whose address also differs from run to run.
uint64_t take_word(Input& input, uint64_t near) {
  switch (input.below(6)) {
    case 0:
      return take_key(input);
    case 1:
      return near + (int64_t{input.raw<int8_t>()} * 8);
    case 2:
      return near + input.raw<int16_t>();
    case 3:
      return stack.top() + input.raw<int16_t>();
    case 4:
      return stack.bottom() + input.raw<int16_t>();
    default:
      // Never mapped: the walk may read whatever is, and the fuzzer's own memory changes.
      return input.flag() ? input.raw<uint16_t>() : input.number() | uint64_t{1} << 55;
  }
}

void take_rules(Input& input) {
  for (uint64_t key = 0; key < kKeys; ++key) rules->publish_plain(key + (uint64_t{2} << 16));
  for (int left = input.below(2 * kKeys); left > 0; --left) {
    const uint64_t key = take_key(input);
    if (input.flag()) {
      rules->publish_plain(key);
      continue;
    }
    rules->publish(key, {input.flag(), static_cast<uint32_t>(input.number() & wire::Rule::kMaxBaseWords),
                         static_cast<uint32_t>(input.number() & wire::Rule::kMaxSavedFpWords),
                         static_cast<wire::Rule::Return>(input.below(4))});
  }
}

void take_stack(Input& input, uint64_t address) {
  std::fill_n(reinterpret_cast<char*>(stack.bottom()), kSize, 0);
  for (; !input.is_empty(); address += 8) {
    if (input.below(8) == 7) address = take_word(input, address);
    address = stack.bottom() + ((address - stack.bottom()) % kSize / 8 * 8);
    *reinterpret_cast<uint64_t*>(address) = take_word(input, address);
  }
}

struct Walk {
  wire::Ending ending;
  std::vector<uint64_t> frames;
};

template <Unwinder::Unknown OnUnknown>
Walk walk(probe::OwnStack own, const wire::Registers& start, size_t capacity, uint64_t frame) {
  probe::StackReader reader(own, start.sp);
  Unwinder unwinder(*rules, reader, start);
  std::vector<uint64_t> frames(capacity);
  const wire::Ending ending = unwinder.walk<OnUnknown>(frames.data(), capacity);
  require(unwinder.count() <= capacity, "a walk keeps to its capacity");
  require(ending != wire::Ending::Truncated || unwinder.count() == capacity, "only a full walk is truncated");
  require(unwinder.position().sp >= start.sp, "a walk goes up the stack");
  require(!unwinder.skipped(frame) || (frame > start.sp && frame < unwinder.position().sp),
          "a skipped frame lies within the walk");
  frames.resize(unwinder.count());
  return {ending, frames};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Input input(data, size);
  const size_t capacity = input.byte();
  const uint64_t sp = stack.bottom() - 256 + (input.number() % (kSize + 512));
  const wire::Registers start{take_key(input), sp, take_word(input, sp), take_key(input)};
  const uint64_t frame = take_word(input, sp);
  take_rules(input);
  take_stack(input, sp);

  probe::OwnStack own;
  own.reset(stack.top(), stack.top(), 0);
  const Walk stopped = walk<Unwinder::Unknown::Stop>(own, start, capacity, frame);
  const Walk guessed = walk<Unwinder::Unknown::Guess>(own, start, capacity, frame);
  require(guessed.ending != wire::Ending::NoRule, "guessing needs no rule");
  require(std::ranges::mismatch(stopped.frames, guessed.frames).in1 == stopped.frames.end(),
          "guessing only adds frames");
  walk<Unwinder::Unknown::Guess>(probe::OwnStack{}, start, capacity, frame);
  return 0;
}
