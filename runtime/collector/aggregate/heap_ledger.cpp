#include "collector/aggregate/heap_ledger.h"

#include <algorithm>
#include <utility>

#include "profile/memory_types.h"
#include "report/units.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kSamplesForPeak = 16;

}  // namespace

void HeapLedger::extend(Layout& layout) {
  layout.first_level = layout.sample_types.size() + profile::kFirstMemoryLevel;
  for (const profile::ValueType& type : profile::memory_types()) layout.sample_types.push_back(type);
}

void HeapLedger::save_share_of_peak(Account& account) const {
  if (std::exchange(account.peak_number, peak_number_) != peak_number_)
    account.at_peak = account.in_use.bytes;
}

std::shared_ptr<HeapLedger::Account> HeapLedger::allocate(SampleKey key, HeapAmount amount) {
  std::shared_ptr<Account>& account = accounts_[std::move(key)];
  if (account == nullptr) account = std::make_shared<Account>();
  account->allocated.objects += amount.objects;
  account->allocated.bytes += amount.bytes;
  if (amount.objects > 1) coarsest_ = std::max(coarsest_, amount.bytes);
  restore(*account, amount);
  return account;
}

void HeapLedger::restore(Account& account, HeapAmount amount) {
  save_share_of_peak(account);
  account.in_use.objects += amount.objects;
  account.in_use.bytes += amount.bytes;
  in_use_ += amount.bytes;
  changed_ = true;
  if (in_use_ <= peak_) return;
  peak_ = in_use_;
  ++peak_number_;
}

void HeapLedger::release(Account& account, HeapAmount amount) {
  save_share_of_peak(account);
  account.in_use.objects -= amount.objects;
  account.in_use.bytes -= amount.bytes;
  in_use_ -= amount.bytes;
  changed_ = true;
}

void HeapLedger::write_off(Account& account, HeapAmount amount) {
  release(account, amount);
  written_off_ += amount.bytes;
}

void HeapLedger::add_to(Delta& delta) {
  delta.changed |= std::exchange(changed_, false);
  absl::erase_if(accounts_, [&](const auto& entry) {
    Account& account = *entry.second;
    save_share_of_peak(account);
    const HeapAmount allocated = std::exchange(account.allocated, {});
    Values values(delta.layout.first_level - profile::kFirstMemoryLevel);
    values.insert(values.end(), {allocated.objects, allocated.bytes, account.in_use.objects,
                                 account.in_use.bytes, account.at_peak});
    if (std::ranges::any_of(values, [](uint64_t value) { return value != 0; }))
      add_values(delta.new_samples[entry.first], values);
    return entry.second.use_count() == 1 && account.at_peak == 0;
  });
  const auto size = [](uint64_t bytes) { return report::format_value(static_cast<int64_t>(bytes), "bytes"); };
  std::vector<std::string>& notes = delta.remarks.notes;
  // The highest of many noisy sums is too high.
  if (coarsest_ > peak_ / kSamplesForPeak) {
    notes.push_back("the peak and what is in use are rough, as a sample stands for up to " + size(coarsest_) +
                    "; give memory a smaller size, or all");
  }
  if (written_off_ != 0) {
    notes.push_back("up to " + size(written_off_) +
                    " more may be in use: frees were lost while the collector did not answer");
  }
}

}  // namespace nexus::collector
