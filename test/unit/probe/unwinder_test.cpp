// Stacks built by hand. This file is also cross-built alone, so it needs GoogleTest and headers only.
#include "probe/unwind/unwinder.h"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "guarded_memory.h"

namespace nexus::probe {
namespace {

using wire::Ending;
using Frames = std::vector<uint64_t>;
using Return = wire::Rule::Return;
using Unknown = Unwinder::Unknown;

// The first three are plain frames. A test gives kRuled its rule, and kUnknown never has one.
constexpr uint64_t kLeaf = 0x40'1001;
constexpr uint64_t kMiddle = 0x40'2002;
constexpr uint64_t kOuter = 0x7fff'1234'3003;
constexpr uint64_t kRoot = 0x40'4004;
constexpr uint64_t kRuled = 0x40'5005;
constexpr uint64_t kUnknown = 0x40'6006;
constexpr uint64_t kMegabyte = 1 << 20;

void store(uint64_t address, uint64_t word) { *reinterpret_cast<uint64_t*>(address) = word; }

void store_record(uint64_t address, uint64_t caller, uint64_t key) {
  store(address, caller);
  store(address + 8, key);
}

// The parameter says whether the stack is the thread's own, or a foreign one such as a fiber's.
class Unwinding : public testing::TestWithParam<bool> {
 protected:
  Unwinding() {
    if (GetParam()) own.reset(stack.top(), stack.top(), 0);
    for (const uint64_t key : {kLeaf, kMiddle, kOuter}) rules->publish_plain(key);
    rules->publish(kRoot, {false, 0, 0, Return::None});
  }

  // Frame records 32 bytes apart, which return to `keys`.
  static void chain(uint64_t record, const Frames& keys) {
    for (const uint64_t key : keys) {
      store_record(record, record + 32, key);
      record += 32;
    }
  }

  template <Unknown OnUnknown = Unknown::Stop>
  Ending walk(const wire::Registers& start, size_t capacity = 64) {
    constexpr uint64_t kUntouched = 0xfeed;
    frames.assign(capacity + 1, kUntouched);
    reader = std::make_unique<StackReader>(own, start.sp);
    unwinder = std::make_unique<Unwinder>(*rules, *reader, start);
    const Ending ending = unwinder->walk<OnUnknown>(frames.data(), capacity);
    EXPECT_EQ(frames.back(), kUntouched);
    frames.resize(unwinder->count());
    return ending;
  }

  // Values that no frame pointer above `record` can have.
  [[nodiscard]] Frames bad_pointers(uint64_t record) const {
    return {0,
            8,
            record + 33,
            record + 36,
            record - 32,
            stack.bottom() - 16,
            stack.top(),
            ~uint64_t{7},
            stack.top() + kPage,
            stack.top() - 8,
            1ULL << 47,
            1ULL << 63};
  }

  GuardedMemory stack{2 * kMegabyte};
  const uint64_t sp = stack.top() - 2048;
  OwnStack own;
  std::unique_ptr<wire::RuleTable> rules = std::make_unique<wire::RuleTable>();
  std::unique_ptr<StackReader> reader;
  std::unique_ptr<Unwinder> unwinder;
  Frames frames;
};

INSTANTIATE_TEST_SUITE_P(Stack, Unwinding, testing::Bool(),
                         [](const auto& run) { return run.param ? "Own" : "Foreign"; });

TEST_P(Unwinding, FollowsPlainFramesToTheRoot) {
  chain(sp + 16, {kMiddle, kMiddle, kOuter, kRoot});
  EXPECT_EQ(walk({kLeaf, sp, sp + 16, 0}), Ending::Complete);
  EXPECT_EQ(frames, (Frames{kLeaf, kMiddle, kMiddle, kOuter, kRoot}));
  EXPECT_EQ(reader->top(), GetParam() ? stack.top() : 0);
}

TEST_P(Unwinding, ReadsARecordInTheLastWordsOfTheStack) {
  chain(stack.top() - 48, {kMiddle, kRoot});
  EXPECT_EQ(walk({kLeaf, sp, stack.top() - 48, 0}), Ending::Complete);
  EXPECT_EQ(frames, (Frames{kLeaf, kMiddle, kRoot}));
}

TEST_P(Unwinding, StackPointerRuleKeepsAnUntouchedFramePointer) {
  rules->publish(kRuled, {false, 3, 0, Return::BelowBase});
  store(sp + 16, kRuled);
  store(sp + 40, kMiddle);
  chain(sp + 64, {kRoot});
  EXPECT_EQ(walk({kRuled, sp, sp + 64, 0}), Ending::Complete);
  EXPECT_EQ(frames, (Frames{kRuled, kRuled, kMiddle, kRoot}));
}

TEST_P(Unwinding, StackPointerRuleRestoresASavedFramePointer) {
  rules->publish(kRuled, {false, 6, 4, Return::BelowBase});
  store(sp + 16, sp + 64);
  store(sp + 40, kMiddle);
  chain(sp + 64, {kRoot});
  EXPECT_EQ(walk({kRuled, sp, 12345, 0}), Ending::Complete);
  EXPECT_EQ(frames, (Frames{kRuled, kMiddle, kRoot}));
}

TEST_P(Unwinding, FindsTheBaseAboveARecordAtTheBottomOfItsFrame) {
  rules->publish(kRuled, {true, 8, 8, Return::AboveSavedFp});
  store_record(sp + 32, sp + 256, kUnknown);
  EXPECT_EQ(walk({kRuled, sp, sp + 32, 0}), Ending::NoRule);
  EXPECT_EQ(unwinder->position().key, kUnknown);
  EXPECT_EQ(unwinder->position().sp, sp + 96);
  EXPECT_EQ(unwinder->position().fp, sp + 256);
}

TEST_P(Unwinding, LeafReturnsThroughTheLinkRegister) {
  rules->publish(kRuled, {false, 0, 0, Return::InLinkRegister});
  chain(sp, {kRoot});
  EXPECT_EQ(walk({kRuled, sp, sp, kMiddle}), Ending::Complete);
  EXPECT_EQ(frames, (Frames{kRuled, kMiddle, kRoot}));
}

TEST_P(Unwinding, LinkRegisterServesOnlyOnce) {
  rules->publish(kRuled, {false, 0, 0, Return::InLinkRegister});
  EXPECT_EQ(walk({kRuled, sp, sp, kRuled}), Ending::Incomplete);
  EXPECT_EQ(frames, (Frames{kRuled, kRuled}));
}

#if defined(__aarch64__)
TEST_P(Unwinding, StripsSignedReturnAddresses) {
  constexpr uint64_t kSignature = uint64_t{0x5a7f} << 48;
  rules->publish(kRuled, {false, 2, 2, Return::AboveSavedFp});
  store_record(sp, sp + 32, kMiddle | kSignature);
  chain(sp + 32, {kOuter | kSignature, kRoot | kSignature});
  EXPECT_EQ(walk({kRuled, sp, 0, 0}), Ending::Complete);
  EXPECT_EQ(frames, (Frames{kRuled, kMiddle, kOuter, kRoot}));

  ucontext_t context{};
  context.uc_mcontext.regs[30] = kMiddle | kSignature;
  EXPECT_EQ(cpu::interrupted(context).link, kMiddle);
}
#endif

TEST_P(Unwinding, IsTruncatedOnlyIfAFrameIsLeftOut) {
  const Frames whole{kLeaf, kMiddle, kOuter, kMiddle, kRoot};
  chain(sp, {whole.begin() + 1, whole.end()});
  for (size_t capacity = 0; capacity <= whole.size(); ++capacity) {
    EXPECT_EQ(walk({kLeaf, sp, sp, 0}, capacity),
              capacity < whole.size() ? Ending::Truncated : Ending::Complete);
    EXPECT_EQ(frames, Frames(whole.data(), whole.data() + capacity));
  }
}

TEST_P(Unwinding, StopsBeforeAFrameWithoutARule) {
  chain(sp, {kMiddle, kUnknown, kRoot});
  EXPECT_EQ(walk({kLeaf, sp, sp, 0}), Ending::NoRule);
  EXPECT_EQ(frames, (Frames{kLeaf, kMiddle}));
  EXPECT_EQ(unwinder->position().key, kUnknown);
  EXPECT_EQ(unwinder->position().sp, sp + 48);
  EXPECT_EQ(unwinder->position().fp, sp + 64);
}

TEST_P(Unwinding, MarksTheFramesThatItGuessed) {
  chain(sp, {kUnknown, kMiddle, kRoot});
  EXPECT_EQ(walk<Unknown::Guess>({kLeaf, sp, sp, 0}), Ending::Complete);
  EXPECT_EQ(frames, (Frames{kLeaf, kUnknown | wire::kGuessed, kMiddle, kRoot}));
}

TEST_P(Unwinding, NullReturnAddressIsNoFrame) {
  chain(sp, {kMiddle, 0, kRoot});
  EXPECT_EQ(walk({kLeaf, sp, sp, 0}), Ending::Incomplete);
  EXPECT_EQ(frames, (Frames{kLeaf, kMiddle}));
}

TEST_P(Unwinding, EndsAtABadFramePointerInTheRegister) {
  for (const uint64_t pointer : bad_pointers(sp)) {
    EXPECT_EQ(walk({kLeaf, sp, pointer, 0}), Ending::Incomplete) << std::hex << pointer;
    EXPECT_EQ(frames, Frames{kLeaf});
  }
}

TEST_P(Unwinding, EndsAtABadFramePointerOnTheStack) {
  chain(sp, {kMiddle});
  for (const uint64_t pointer : bad_pointers(sp + 32)) {
    store_record(sp + 32, pointer, kOuter);
    EXPECT_EQ(walk({kLeaf, sp, sp, 0}), Ending::Incomplete) << std::hex << pointer;
    EXPECT_EQ(frames, (Frames{kLeaf, kMiddle, kOuter}));
  }
}

TEST_P(Unwinding, EndsAtARecordThatPointsToItself) {
  store_record(sp, sp, kMiddle);
  EXPECT_EQ(walk({kLeaf, sp, sp, 0}), Ending::Incomplete);
  EXPECT_EQ(frames, (Frames{kLeaf, kMiddle}));
}

TEST_P(Unwinding, EndsAtARuleThatStandsStillOrLeavesTheStack) {
  store(sp - 8, kRuled);
  for (const wire::Rule& rule : {wire::Rule{false, 0, 0, Return::BelowBase},
                                 {false, 257, 0, Return::BelowBase},
                                 {false, 2, 100, Return::AboveSavedFp},
                                 {true, 2, 2, Return::BelowBase}}) {
    rules->publish(kRuled, rule);
    EXPECT_EQ(walk({kRuled, sp, 0, 0}), Ending::Incomplete);
    EXPECT_EQ(frames, Frames{kRuled});
  }
}

TEST_P(Unwinding, EndsAtAGuardPageInsideTheStack) {
  const uint64_t low = stack.bottom() + 64;
  const uint64_t hole = stack.bottom() + kMegabyte;
  ASSERT_EQ(own.contains(low), GetParam());
  GuardedMemory::protect(hole, GuardedMemory::kLargestPage, PROT_NONE);
  store_record(low, hole + 64, kMiddle);
  EXPECT_EQ(walk({kLeaf, low, low, 0}), Ending::Incomplete);
  EXPECT_EQ(frames, (Frames{kLeaf, kMiddle}));
}

TEST_P(Unwinding, SurvivesAStackPointerInTheGuard) {
  const uint64_t overflowed = stack.bottom() - 64;
  EXPECT_EQ(walk({kLeaf, overflowed, overflowed, 0}), Ending::Incomplete);
  chain(stack.bottom(), {kRoot});
  EXPECT_EQ(walk({kLeaf, overflowed, stack.bottom(), 0}), Ending::Complete);
}

TEST_P(Unwinding, SurvivesARedZoneInTheGuard) {
  rules->publish(kRuled, {false, 1, 2, Return::BelowBase});
  EXPECT_EQ(walk({kRuled, stack.bottom(), 0, 0}), Ending::Incomplete);
}

TEST_P(Unwinding, ReadsNoMisalignedRecordAtAMisalignedStackPointer) {
  for (uint64_t address = stack.top() - 15; address < stack.top(); ++address) {
    EXPECT_EQ(walk({kLeaf, address, address, 0}), Ending::Incomplete);
    EXPECT_EQ(frames, Frames{kLeaf});
  }
}

TEST_P(Unwinding, DoesNotTrustABaseAtWhichItReadNothing) {
  const uint64_t low = stack.bottom() + 64;
  const uint64_t hole = stack.bottom() + kMegabyte;
  ASSERT_EQ(own.contains(low), GetParam());
  GuardedMemory::protect(hole, GuardedMemory::kLargestPage, PROT_NONE);
  rules->publish(kRuled, {true, 0, 0, Return::InLinkRegister});
  for (const uint64_t pointer : {hole, stack.top() - 15, ~uint64_t{7}}) {
    EXPECT_EQ(walk({kRuled, low, pointer, kMiddle}), Ending::Incomplete) << std::hex << pointer;
    EXPECT_EQ(frames, (Frames{kRuled, kMiddle}));
  }

  // The record is readable, and the rest of its supposed frame is not.
  rules->publish(kRuled, {true, 1000, 1000, Return::AboveSavedFp});
  store_record(hole - 16, hole - 16 + 8000, kMiddle);
  EXPECT_EQ(walk({kRuled, low, hole - 16, 0}), Ending::Incomplete);
  EXPECT_EQ(frames, (Frames{kRuled, kMiddle}));
}

TEST_P(Unwinding, DoesNotStepBackIntoAGuardPageThatItCrossed) {
  const uint64_t low = stack.bottom() + 64;
  const uint64_t beyond = stack.bottom() + kMegabyte + GuardedMemory::kLargestPage;
  ASSERT_EQ(own.contains(low), GetParam());
  GuardedMemory::protect(stack.bottom() + kMegabyte, GuardedMemory::kLargestPage, PROT_NONE);
  rules->publish(kRuled, {true, 2, 1000, Return::BelowBase});
  store_record(beyond, beyond + 32, kRuled);
  EXPECT_EQ(walk({kRuled, low, beyond, 0}), Ending::Incomplete);
  EXPECT_EQ(frames, Frames{kRuled});
  EXPECT_EQ(walk({kLeaf, low, beyond, 0}), Ending::Incomplete);
  EXPECT_EQ(frames, (Frames{kLeaf, kRuled}));
}

TEST_P(Unwinding, CrossesAFrameOfOneMegabyte) {
  const uint64_t low = sp - kMegabyte;
  chain(sp, {kRoot});
  store_record(low, sp, kMiddle);
  EXPECT_EQ(walk({kLeaf, low, low, 0}), Ending::Complete);
  EXPECT_EQ(frames, (Frames{kLeaf, kMiddle, kRoot}));

  rules->publish(kRuled, {false, kMegabyte / 8, 0, Return::BelowBase});
  store(sp - 8, kOuter);
  EXPECT_EQ(walk({kRuled, low, sp, 0}), Ending::Complete);
  EXPECT_EQ(frames, (Frames{kRuled, kOuter, kRoot}));
}

using OwnStackUnwinding = Unwinding;
INSTANTIATE_TEST_SUITE_P(Stack, OwnStackUnwinding, testing::Values(true));

TEST_P(OwnStackUnwinding, KnowsWhichFramesItSkipped) {
  chain(sp, {kMiddle, kOuter, kMiddle, kRoot});
  ASSERT_EQ(walk({kLeaf, sp, sp, 0}), Ending::Complete);
  for (const uint64_t live : {sp, sp + 32, sp + 64, sp + 96}) EXPECT_FALSE(unwinder->skipped(live));
  for (const uint64_t dead : {sp + 16, sp + 48, sp + 88}) EXPECT_TRUE(unwinder->skipped(dead));
  for (const uint64_t unseen : {sp - 16, sp + 112}) EXPECT_FALSE(unwinder->skipped(unseen));
}

TEST_P(OwnStackUnwinding, OwnStackEndsAtItsGuardAndItsFloor) {
  EXPECT_FALSE(own.contains(stack.top()));
  EXPECT_FALSE(own.contains(stack.bottom() - 8));
  EXPECT_TRUE(own.contains(stack.bottom()));
  own.reset(stack.top(), stack.top(), sp);
  EXPECT_TRUE(own.contains(sp));
  EXPECT_FALSE(own.contains(sp - 8));
}

}  // namespace
}  // namespace nexus::probe
