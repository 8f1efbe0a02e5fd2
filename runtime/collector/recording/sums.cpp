#include "collector/recording/sums.h"

#include <atomic>

#include "profile/coarsen.h"
#include "profile/holders.h"
#include "profile/lightest_stacks.h"

namespace nexus::collector {
namespace {

// Of all Sums of the process.
std::atomic<size_t> total_size = 0;
std::atomic<size_t> count_in_use = 0;

// Damaged memory can give any value, and a profile's sums must not overflow.
int64_t bounded(int64_t value) {
  return static_cast<int64_t>(std::min(static_cast<uint64_t>(value), uint64_t{1} << 58));
}

}  // namespace

uint32_t Sums::frame_index(const Frame& code) {
  const auto [entry, is_new] = code_.try_emplace(code, table_.frames.size());
  if (is_new) table_.frames.push_back({code});
  return entry->second;
}

uint32_t Sums::frame_index(const NamedFrame& frame) {
  if (frame.name.empty()) return frame_index(frame.code);
  const auto [entry, is_new] =
      named_.try_emplace({frame.code.address, frame.name, frame.symbol}, table_.frames.size());
  if (is_new) table_.frames.push_back(frame);
  return entry->second;
}

uint32_t Sums::label_set_index(const Labels& labels) {
  const auto [entry, is_new] = label_sets_.try_emplace(labels, table_.label_sets.size());
  if (!is_new) return entry->second;
  table_.label_sets.push_back(labels);
  set_size(size_ + (2 * labels.size() * sizeof(profile::Label) / sizeof(uint32_t)));
  return entry->second;
}

uint32_t Sums::add(profile::Sample sample) {
  for (int64_t& value : sample.values) value = bounded(value);
  const size_t count = table_.rows.size();
  profile::Sample& row = rows_->find_or_add(sample);  // NOLINT(bugprone-unchecked-optional-access)
  if (table_.rows.size() != count) {
    set_size(size_ + profile::size_in_frames(row));
    span_count_ += std::max<size_t>(row.spans.size(), 1) - 1;
  } else {
    for (size_t type = 0; type < row.values.size(); ++type)
      row.values[type] = bounded(row.values[type] + sample.values[type]);
    add_spans(row.spans, sample.spans);
    span_count_ += sample.spans.size();
  }
  return static_cast<uint32_t>(&row - table_.rows.data());
}

std::vector<uint32_t> Sums::add(SumTable more) {
  std::vector<std::optional<uint32_t>> frames(more.frames.size());
  std::vector<uint32_t> places;
  for (profile::Sample& row : more.rows) {
    for (uint32_t& frame : row.locations) {
      std::optional<uint32_t>& own = frames[frame];
      if (!own) own = frame_index(more.frames[frame]);
      frame = *own;
    }
    row.label_set = label_set_index(more.label_sets[row.label_set]);
    const profile::Spans spans = std::exchange(row.spans, {});
    places.push_back(add(std::move(row)));
    profile::Spans& own = table_.rows[places.back()].spans;
    span_count_ += spans.size() - (own.empty() && !spans.empty() ? 1 : 0);
    append_spans(own, spans);
  }
  for (profile::Sample& row : table_.rows) sort_spans(row.spans);
  return places;
}

void Sums::name_generated_code(PerfMap& names) {
  bool is_fresh = false;
  for (NamedFrame& frame : table_.frames) {
    if (frame.code.binary != nullptr || !frame.name.empty()) continue;
    if (!std::exchange(is_fresh, true)) names.refresh();
    frame.name = names.find(frame.code.address);
    if (!frame.name.empty()) code_.erase(frame.code);
  }
}

Sums::RowHandle Sums::handle_of(uint32_t row) {
  const auto [entry, is_new] = handle_of_row_.try_emplace(row, handles_.size());
  if (is_new) handles_.push_back(std::make_shared<uint32_t>(row));
  return handles_[entry->second];
}

void Sums::rewrite(absl::FunctionRef<void(SumTable&)> change) {
  SumTable old = std::exchange(table_, {});
  code_.clear();
  named_.clear();
  label_sets_ = {{Labels(), 0}};
  rows_.emplace(table_.rows);
  handle_of_row_.clear();
  set_size(0);
  span_count_ = 0;
  change(old);
  const std::vector<uint32_t> places = add(std::move(old));
  std::erase_if(handles_, [](const RowHandle& handle) { return handle.use_count() == 1; });
  for (size_t index = 0; const RowHandle& handle : handles_)
    handle_of_row_[*handle = places[*handle]] = index++;
}

bool Sums::are_over_budget() { return total_size > kBudget; }

// Only those give way that are no smaller than the average.
bool Sums::keep_within_budget() {
  if (total_size <= budget_ || size_ * count_in_use < total_size || size_ < budget_ / 256) return false;
  const profile::Markers markers{frame_index({.name = std::string(profile::kMerged)}),
                                 frame_index({.name = std::string(profile::kHeldBy)}),
                                 frame_index({.name = std::string(profile::kWokenBy)})};
  // Sets of labels take room too, so the rows may be the smaller part.
  size_t of_rows = 0;
  for (const profile::Sample& row : table_.rows) of_rows += profile::size_in_frames(row);
  rewrite([&](SumTable& table) {
    profile::merge_lightest_stacks(table.rows, table.label_sets, markers, of_rows / 2);
  });
  return has_merged_ = true;
}

// A family of many processes, or a program with many files, shares the room of a few.
void Sums::bound_spans(absl::FunctionRef<std::vector<profile::Interval>()> sharp) {
  constexpr size_t kMostInAll = 4 * profile::kMostSpans;
  const size_t most = std::clamp(kMostInAll / std::max<size_t>(count_in_use, 1), profile::kMostSpans / 32,
                                 profile::kMostSpans);
  // Some spans have joined as they came, so the count may be too high. The margin keeps it from being taken at each turn.
  if (span_count_ > most + (most / 16))
    span_count_ = profile::coarsen(table_.rows, table_.label_sets, sharp(), most);
}

void Sums::set_size(size_t size) {
  count_in_use += static_cast<size_t>(size != 0) - static_cast<size_t>(size_ != 0);
  total_size += size - std::exchange(size_, size);
}

}  // namespace nexus::collector
