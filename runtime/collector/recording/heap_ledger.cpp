#include "collector/recording/heap_ledger.h"

#include "report/units.h"

namespace nexus::collector {

void HeapLedger::change(uint32_t row, int64_t objects, int64_t bytes) {
  sums_.values_of(row)[kObjectsInUse] += objects;
  sums_.values_of(row)[kBytesInUse] += bytes;
  changed_since_peak_.insert(row);
  has_changed_ = true;
  in_use_ += bytes;
  if (in_use_ <= peak_) return;
  peak_ = in_use_;
  for (const uint32_t changed : changed_since_peak_)
    sums_.values_of(changed)[kPeakBytes] = sums_.values_of(changed)[kBytesInUse];
  changed_since_peak_.clear();
}

void HeapLedger::acquire(uint32_t row, HeapAmount amount) {
  if (amount.objects > 1) coarsest_ = std::max(coarsest_, amount.bytes);
  change(row, static_cast<int64_t>(amount.objects), static_cast<int64_t>(amount.bytes));
}

void HeapLedger::release(uint32_t row, HeapAmount amount) {
  change(row, -static_cast<int64_t>(amount.objects), -static_cast<int64_t>(amount.bytes));
}

void HeapLedger::write_off(uint32_t row, HeapAmount amount) {
  release(row, amount);
  written_off_ += amount.bytes;
}

void HeapLedger::find_changed_rows() {
  changed_since_peak_.clear();
  for (uint32_t row = 0; row < sums_.table().rows.size(); ++row) {
    if (sums_.values_of(row)[kPeakBytes] != sums_.values_of(row)[kBytesInUse])
      changed_since_peak_.insert(row);
  }
}

void HeapLedger::add_notes(std::vector<std::string>& notes) const {
  const auto size = [](uint64_t bytes) { return report::format_value(static_cast<int64_t>(bytes), "bytes"); };
  constexpr uint64_t kSamplesForPeak = 16;
  // The highest of many noisy sums is too high.
  if (coarsest_ > static_cast<uint64_t>(peak_) / kSamplesForPeak) {
    notes.push_back("the peak and what is in use are rough, as a sample stands for up to " + size(coarsest_) +
                    "; give memory a smaller size, or all");
  }
  if (written_off_ != 0) {
    notes.push_back("up to " + size(written_off_) +
                    " more may be in use: frees were lost while the collector did not answer");
  }
}

}  // namespace nexus::collector
