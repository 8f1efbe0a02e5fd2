#include "probe/hooks/filter_verdict.h"

#include <gtest/gtest.h>

#include <vector>

namespace nexus::probe {
namespace {

constexpr uint32_t kArchitecture = 7;

Verdict verdict_on(uint32_t number, const std::vector<sock_filter>& filter) {
  std::vector<FilterValue> values(filter.size());
  return worst_verdict(filter, kArchitecture, number, values);
}

constexpr sock_filter load(uint32_t offset) { return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset); }
constexpr sock_filter end_with(uint32_t action) { return BPF_STMT(BPF_RET | BPF_K, action); }

TEST(FilterVerdict, FollowsTheArchitectureAndTheNumber) {
  const std::vector<sock_filter> filter = {load(offsetof(seccomp_data, arch)),
                                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kArchitecture, 0, 5),
                                           load(offsetof(seccomp_data, nr)),
                                           BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 10, 0, 1),
                                           BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, 10, 2, 1),
                                           end_with(SECCOMP_RET_ALLOW),
                                           end_with(SECCOMP_RET_ERRNO | 1),
                                           end_with(SECCOMP_RET_TRAP)};
  EXPECT_EQ(verdict_on(9, filter), Verdict::Allowed);
  EXPECT_EQ(verdict_on(10, filter), Verdict::Fails);
  EXPECT_EQ(verdict_on(11, filter), Verdict::Harms);
}

TEST(FilterVerdict, TakesTheWorstOfWhatArgumentsCanBring) {
  const std::vector<sock_filter> filter = {
      load(offsetof(seccomp_data, nr)),   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 3, 0, 2),
      load(offsetof(seccomp_data, args)), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
      end_with(SECCOMP_RET_LOG),          end_with(SECCOMP_RET_KILL_THREAD)};
  EXPECT_EQ(verdict_on(3, filter), Verdict::Harms);
  EXPECT_EQ(verdict_on(4, filter), Verdict::Allowed);
}

TEST(FilterVerdict, SurvivesAJumpPastTheEnd) {
  EXPECT_EQ(verdict_on(0, {BPF_STMT(BPF_JMP | BPF_JA, 100), end_with(SECCOMP_RET_KILL_THREAD)}),
            Verdict::Allowed);
}

}  // namespace
}  // namespace nexus::probe
