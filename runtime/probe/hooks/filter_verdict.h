// Works out what a seccomp filter would do to a system call, by interpreting the filter without installing it.
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace nexus::probe {

// What the accumulator holds on the ways that lead to one instruction.
struct FilterValue {
  enum class Kind : uint8_t { Unreached, Known, Unknown };
  Kind kind = Kind::Unreached;
  uint32_t value = 0;

  void join(const FilterValue& other) {
    if (kind == Kind::Unreached) *this = other;
    if (other.kind != kind || other.value != value) kind = Kind::Unknown;
  }
};

enum class Verdict : uint8_t { Allowed, Fails, Harms };

constexpr Verdict verdict_of_action(uint32_t action) {
  const uint32_t kind = action & SECCOMP_RET_ACTION_FULL;
  return kind == SECCOMP_RET_ALLOW || kind == SECCOMP_RET_LOG ? Verdict::Allowed
         : kind == SECCOMP_RET_ERRNO                          ? Verdict::Fails
                                                              : Verdict::Harms;
}

constexpr bool jumps(const sock_filter& step, uint32_t value) {
  const uint32_t test = BPF_OP(step.code);
  return test == BPF_JEQ   ? value == step.k
         : test == BPF_JGT ? value > step.k
         : test == BPF_JGE ? value >= step.k
                           : (value & step.k) != 0;
}

// The worst that the filter can do to the system call, whatever its arguments. `values` is as long as the filter.
inline Verdict worst_verdict(std::span<const sock_filter> filter, uint32_t architecture, uint32_t number,
                             std::span<FilterValue> values) {
  using Kind = FilterValue::Kind;
  std::ranges::fill(values, FilterValue{});
  const auto go_to = [&](size_t index, const FilterValue& value) {
    if (index < values.size()) values[index].join(value);
  };
  go_to(0, {Kind::Known, 0});
  Verdict worst = Verdict::Allowed;
  // Every jump leads forward.
  for (size_t index = 0; index < filter.size(); ++index) {
    const sock_filter& step = filter[index];
    FilterValue value = values[index];
    if (value.kind == Kind::Unreached) continue;
    if (BPF_CLASS(step.code) == BPF_RET) {
      worst = std::max(worst, BPF_RVAL(step.code) == BPF_K ? verdict_of_action(step.k) : Verdict::Harms);
    } else if (step.code == (BPF_JMP | BPF_JA)) {
      go_to(index + 1 + step.k, value);
    } else if (BPF_CLASS(step.code) == BPF_JMP) {
      const bool is_known = value.kind == Kind::Known && BPF_SRC(step.code) == BPF_K;
      if (!is_known || jumps(step, value.value)) go_to(index + 1 + step.jt, value);
      if (!is_known || !jumps(step, value.value)) go_to(index + 1 + step.jf, value);
    } else {
      const bool loads = step.code == (BPF_LD | BPF_W | BPF_ABS) && step.k <= offsetof(seccomp_data, arch);
      value = loads ? FilterValue{Kind::Known, step.k == offsetof(seccomp_data, nr) ? number : architecture}
                    : FilterValue{Kind::Unknown, 0};
      go_to(index + 1, value);
    }
  }
  return worst;
}

}  // namespace nexus::probe
