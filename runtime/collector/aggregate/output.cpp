#include "collector/aggregate/output.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>

#include "base/system.h"
#include "collector/log.h"

namespace nexus::collector {
namespace {

// A server that starts a thread per request would otherwise grow its profile forever.
constexpr size_t kLabelledThreads = 1024;
constexpr uint64_t kWorthALabel = base::kSecond;

uint64_t percent(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : std::llround(100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace

Weight Output::weigh(bool blocked, bool unsampled, uint64_t ns, uint64_t looks) {
  const uint64_t asked = base::kSecond / spec_.hz;
  const uint64_t period = blocked ? asked : std::max(asked, circumstances_.finest_period_ns);
  int64_t& uncounted = uncounted_ns_[blocked ? 1 : 0];
  uncounted += static_cast<int64_t>(ns);
  // A random threshold keeps the samples that are left out from falling in step with the program.
  const bool thins =
      period > std::max(circumstances_.fastest_period_ns, blocked ? 0 : circumstances_.finest_period_ns);
  const auto rounding = static_cast<int64_t>(thins ? random_() % period : period / 2);
  uint64_t count = static_cast<uint64_t>(std::max<int64_t>(uncounted + rounding, 0)) / period;
  // An ordinary sample counts once, also where its period is a little off the nominal one.
  if (!thins && looks != 0 && ns * 4 > period * 3 && ns * 4 < period * 5) {
    uncounted -= static_cast<int64_t>(ns);
    count = 1;
  } else {
    uncounted -= static_cast<int64_t>(count * period);
  }
  const Weight weight{count, thins ? count * period : ns};
  if (!blocked && !unsampled && weight.ns != 0) {
    looks_ += looks;
    looked_at_ns_ += weight.ns;
  }
  return weight;
}

void Output::limit_threads(SampleKey& key, uint64_t ns) {
  if (threads_.contains({key.tid, key.thread})) return;
  if (threads_.size() >= kLabelledThreads) {
    if (newcomers_ns_.size() >= 8 * kLabelledThreads) newcomers_ns_.clear();
    newcomers_ns_[key.tid] += ns;
    if (newcomers_ns_[key.tid] < kWorthALabel || threads_.size() >= 2 * kLabelledThreads) {
      key.tid = 0;
      if (!thread_names_.contains(key.thread)) key.thread.clear();
      return;
    }
    newcomers_ns_.erase(key.tid);
  }
  threads_.emplace(key.tid, key.thread);
  thread_names_.insert(key.thread);
}

void Output::add(SampleKey key, Weight weight) {
  total_ns_ += weight.ns;
  if (key.relation == wire::Relation::Other) other_ns_ += weight.ns;
  if (key.stack.root == Stack::Root::Unsampled) unsampled_ns_ += weight.ns;
  limit_threads(key, weight.ns);
  new_samples_[std::move(key)] += weight;
  changed_ = true;
}

void Output::add_lost(uint64_t count) {
  lost_ += count;
  changed_ = true;
}

uint64_t Output::rate_hz() const {
  if (looked_at_ns_ == 0) return 0;
  return std::llround(static_cast<double>(looks_) * base::kSecond / static_cast<double>(looked_at_ns_));
}

std::vector<std::string> Output::notes() const {
  std::vector<std::string> notes;
  if (total_ns_ == 0 && !circumstances_.why_off.empty()) notes.push_back(circumstances_.why_off);
  const bool is_coarse = circumstances_.finest_period_ns > base::kSecond / spec_.hz;
  if (looks_ >= (is_coarse ? 1 : 20) && rate_hz() * 10 < uint64_t{spec_.hz} * 9) {
    notes.push_back(absl::StrCat("reached ", rate_hz(), " of ", spec_.hz, " Hz: ",
                                 is_coarse
                                     ? circumstances_.why_coarse
                                     : "time in the kernel and in brief threads is sampled less often"));
  }
  if (lost_ != 0) notes.push_back(counted(lost_, "sample") + " lost");
  if (percent(unsampled_ns_, total_ns_) >= 1) {
    notes.push_back(
        absl::StrCat(percent(unsampled_ns_, total_ns_), "% is [unsampled]: ", circumstances_.why_unsampled));
  }
  if (percent(other_ns_, total_ns_) >= 25 && !spec_.is_internal) {
    notes.push_back(absl::StrCat(percent(other_ns_, total_ns_),
                                 "% is on other threads, which threads=caller leaves out"));
  }
  return notes;
}

Delta Output::take_delta() {
  return {
      0,      spec_, std::exchange(changed_, false), std::exchange(new_samples_, {}), {}, {rate_hz(), lost_},
      notes()};
}

}  // namespace nexus::collector
