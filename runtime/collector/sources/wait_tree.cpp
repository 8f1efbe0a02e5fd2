#include "collector/sources/wait_tree.h"

#include <algorithm>
#include <utility>

#include "wire/coroutine.h"

namespace nexus::collector {
namespace {

class WaitWalk {
 public:
  WaitWalk(std::span<const CoroutineWait> waits, uint64_t waited)
      : waits_(waits), waited_(waited), visits_left_(waits.size()) {}

  // Returns how much of `counts` the waits inside that one have. The program changes them while they are copied, so their
  // sum may be too large, and damage can make a cycle.
  uint64_t visit_inside(uint32_t outer, uint64_t counts) {
    const auto inner = std::ranges::equal_range(waits_, outer, {}, &CoroutineWait::outer);
    const uint32_t branch = choose_branch(inner);
    uint64_t left = counts;
    for (const CoroutineWait& wait : inner) {
      if ((wait.branch != 0 && wait.branch != branch) || visits_left_ == 0 ||
          path_.size() > wire::kMostAwaiters)
        continue;
      --visits_left_;
      const uint64_t whole = std::min(wait.waited.read(waited_), left);
      left -= whole;
      path_.push_back(wait.place);
      if (const uint64_t own = whole - visit_inside(wait.number, whole); own != 0)
        times_.counts.emplace_back(path_, own);
      path_.pop_back();
    }
    return counts - left;
  }

  WaitTimes take() && {
    std::ranges::sort(times_.counts);
    size_t kept = 0;
    for (auto& time : times_.counts) {
      if (kept != 0 && times_.counts[kept - 1].first == time.first) {
        times_.counts[kept - 1].second += time.second;
      } else {
        std::swap(times_.counts[kept++], time);
      }
    }
    times_.counts.resize(kept);
    return std::move(times_);
  }

 private:
  uint32_t choose_branch(std::span<const CoroutineWait> inner) {
    const CoroutineWait* chosen = nullptr;
    for (const CoroutineWait& wait : inner) {
      if (wait.branch == 0) continue;
      times_.is_undecided |= chosen != nullptr && chosen->branch != wait.branch;
      if (chosen == nullptr || (!chosen->waited.is_running() && wait.waited.is_running())) chosen = &wait;
    }
    return chosen != nullptr ? chosen->branch : 0;
  }

  std::span<const CoroutineWait> waits_;
  uint64_t waited_;
  size_t visits_left_;
  AwaitPath path_;
  WaitTimes times_;
};

}  // namespace

WaitTimes times_of(std::span<const CoroutineWait> waits, uint64_t waited) {
  WaitWalk walk(waits, waited);
  walk.visit_inside(0, waited);
  return std::move(walk).take();
}

}  // namespace nexus::collector
