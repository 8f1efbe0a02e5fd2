#include "collector/accounting/unseen_time.h"

#include <algorithm>

#include "base/system.h"
#include "collector/sources/task_status.h"

namespace nexus::collector {
namespace {

std::vector<wire::RecordScope> as_scopes(const std::vector<uint32_t>& functions) {
  std::vector<wire::RecordScope> scopes;
  scopes.reserve(functions.size());
  for (const uint32_t function : functions) scopes.push_back({function, wire::Relation::Other, 0, 0});
  return scopes;
}

}  // namespace

UnseenTime::UnseenTime(Host& host, Aggregator& aggregator) : host_(host), aggregator_(aggregator) {
  if (clock_getcpuclockid(static_cast<pid_t>(host.setup().pid), &process_clock_) != 0) process_clock_ = 0;
}

uint64_t UnseenTime::interval() const { return std::max(host_.setup().tick_ns, aggregator_.period_ns()); }

void UnseenTime::read_debts() {
  const uint64_t start_cpu_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
  debts_.clear();
  for (const Slot& slot : host_.slots) {
    if (slot.shared->armed.load() == 0) continue;
    const uint64_t seen_ns = slot.shared->cpu_seen_ns.load();
    const uint64_t cpu_ns = read_cpu_ns(host_, slot.shared->tid.load()).value_or(0);
    if (cpu_ns > seen_ns + (2 * interval())) debts_.push_back({&*slot.shared, seen_ns, cpu_ns});
  }
  next_debts_ns_ = base::now_ns() +
                   std::max(4 * interval(), 200 * (base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns));
}

std::optional<int64_t> UnseenTime::balance() const {
  // In this order, a debt that is paid meanwhile is left out twice, rather than not at all.
  uint64_t owed = 0;
  for (const Debt& debt : debts_) {
    if (debt.slot->armed.load() == 0 || debt.slot->cpu_seen_ns.load() != debt.cpu_seen_ns) continue;
    owed += debt.cpu_ns - std::clamp(debt.slot->reported_ns.load(), debt.cpu_seen_ns, debt.cpu_ns);
  }
  uint64_t unbilled = process_clock_ != 0 ? base::read_clock(process_clock_) : 0;
  if (unbilled == 0) return std::nullopt;
  for (const Slot& slot : host_.slots) unbilled -= slot.shared->billed_ns.load();
  return static_cast<int64_t>(unbilled - host_.header().watcher_cpu_ns.load() - settled_ns_ - owed);
}

void UnseenTime::start() {
  read_debts();
  settled_ns_ += static_cast<uint64_t>(balance().value_or(0));
  is_on_ = true;
  next_report_ns_ = base::now_ns() + kWindow;
  looks_.clear();
}

void UnseenTime::add_witness(Sample sample, uint64_t own_ns) {
  if (is_on_) witnesses_.emplace_back(std::move(sample), own_ns);
}

void UnseenTime::look_at_calls() {
  std::vector<uint32_t> open;
  for (const Tally& tally : host_.tallies) {
    if (tally.function->info.all_threads != 0 && tally.shared->open_since.load() != 0)
      open.push_back(tally.function->index);
  }
  if (host_.header().paused.load() != 0) open.clear();
  std::ranges::sort(open);
  open.erase(std::unique(open.begin(), open.end()), open.end());
  open_calls_ = as_scopes(open);
  ++looks_[open];
}

void UnseenTime::share_among_witnesses(uint64_t now_ns) {
  if (now_ns >= next_debts_ns_) read_debts();
  const std::optional<int64_t> known = balance();
  uint64_t own_ns = 0;
  for (const auto& witness : witnesses_) own_ns += witness.second;
  // Once the process is gone, a witness can only speak for a period of its own.
  const uint64_t unseen = known ? static_cast<uint64_t>(std::max<int64_t>(*known, 0))
                                : witnesses_.size() * aggregator_.period_ns();
  const double own_share = own_ns > unseen ? static_cast<double>(unseen) / static_cast<double>(own_ns) : 1;
  const uint64_t for_each = unseen > own_ns && has_churn(now_ns) ? (unseen - own_ns) / witnesses_.size() : 0;
  for (auto& [sample, own] : witnesses_) {
    const uint64_t weight = static_cast<uint64_t>(static_cast<double>(own) * own_share) + for_each;
    settled_ns_ += weight;
    aggregator_.add(sample, weight, 1);
  }
  last_witness_ = std::move(witnesses_.back().first);
  witnesses_.clear();
  if (has_churn(now_ns)) {
    next_report_ns_ = now_ns + kWindow;
    looks_.clear();
  }
}

void UnseenTime::report_unsampled(uint64_t ns) {
  uint64_t looks = 0;
  for (const auto& entry : looks_) looks += entry.second;
  for (const auto& [functions, count] : looks_) {
    aggregator_.add({{{}, Stack::Root::Unsampled}, as_scopes(functions), 0, {}, false}, ns / looks * count,
                    0);
  }
}

void UnseenTime::settle(uint64_t now_ns, bool is_forced) {
  if (!witnesses_.empty()) share_among_witnesses(now_ns);
  if (!is_on_ || (!is_forced && now_ns < next_report_ns_)) return;
  // Each sampled thread may owe a little for brief moments in the kernel, and a few as much as they may.
  const auto armed = static_cast<uint64_t>(
      std::ranges::count_if(host_.slots, [](const Slot& slot) { return slot.shared->armed.load() != 0; }));
  const auto slack =
      static_cast<int64_t>((armed + (wire::kPatientTicks * std::min<uint64_t>(armed, 4))) * interval());
  const auto least = static_cast<int64_t>(4 * interval());
  if (balance().value_or(0) - slack > least || !debts_.empty()) read_debts();
  const int64_t unseen = balance().value_or(0) - slack;
  if (unseen > least && host_.is_intact()) {
    settled_ns_ += static_cast<uint64_t>(unseen);
    if (last_witness_ && has_churn(now_ns) && now_ns < next_report_ns_) {
      aggregator_.add(*last_witness_, static_cast<uint64_t>(unseen), 0);
    } else {
      report_unsampled(static_cast<uint64_t>(unseen));
    }
  }
  next_report_ns_ = now_ns + kWindow;
  last_witness_.reset();
  looks_.clear();
}

}  // namespace nexus::collector
