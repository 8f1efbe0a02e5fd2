// The values of a recording, added up by stack and labels. Each distinct frame and set of labels is stored once.
//
// The sums of all recordings share one budget of memory. Past it, the large ones merge their lightest stacks.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "collector/samples/sample.h"
#include "collector/symbols/perf_map.h"
#include "profile/sample_sums.h"

namespace nexus::profile {
template <class Hash>
Hash AbslHashValue(Hash hash, const Label& label) {  // NOLINT(readability-identifier-naming)
  return Hash::combine(std::move(hash), label.key, label.text, label.number);
}
}  // namespace nexus::profile

namespace nexus::collector {

// A place in code, or with the address 0 a frame that has only a name, such as [unsampled].
struct NamedFrame {
  Frame code{};
  std::string name{};    // code in a binary has none yet
  std::string symbol{};  // of an annotated function that stands in for a missing part of the stack
  bool is_annotated = false;
};

// The "locations" of a row are indices into `frames`.
struct SumTable {
  std::vector<NamedFrame> frames;
  std::vector<Labels> label_sets = {{}};
  std::vector<profile::Sample> rows;
};

class Sums {
 public:
  // A row's index, which is kept up to date while rows are merged.
  using RowHandle = std::shared_ptr<uint32_t>;

  // The budget is for all Sums of the process, in the units of profile::size_in_frames.
  static constexpr size_t kBudget = size_t{6} << 20;
  static bool are_over_budget();
  explicit Sums(size_t budget = kBudget) : budget_(budget) {}
  ~Sums() { set_size(0); }

  [[nodiscard]] const SumTable& table() const { return table_; }
  [[nodiscard]] bool has_merged() const { return has_merged_; }

  // These give indices, which hold until the next rewrite.
  uint32_t frame_index(const Frame& code);
  uint32_t frame_index(const NamedFrame& frame);
  [[nodiscard]] bool has(const Labels& labels) const { return label_sets_.contains(labels); }
  uint32_t label_set_index(const Labels& labels);
  // Adds the sample to the row with its frames and labels, and returns that row.
  uint32_t add(profile::Sample sample);
  // Adds the rows of other sums, and returns where each has gone.
  std::vector<uint32_t> add(SumTable more);
  std::vector<int64_t>& values_of(uint32_t row) { return table_.rows[row].values; }
  // Generated code may get its name after its first samples.
  void name_generated_code(PerfMap& names);
  RowHandle handle_of(uint32_t row);

  // Lets `change` edit the table, though not the number or order of its rows, and adds up the rows that then agree.
  void rewrite(absl::FunctionRef<void(SumTable&)> change);
  // Returns whether it had to rewrite the table.
  bool keep_within_budget();
  // Merges spans if there are too many. `sharp` gives the times that should keep their detail.
  void bound_spans(absl::FunctionRef<std::vector<profile::Interval>()> sharp);

 private:
  void set_size(size_t size);

  size_t budget_;
  size_t size_ = 0;
  size_t span_count_ = 0;  // at least those beyond the first of each row
  bool has_merged_ = false;
  SumTable table_;
  absl::flat_hash_map<Frame, uint32_t> code_;
  absl::flat_hash_map<std::tuple<uint64_t, std::string, std::string>, uint32_t> named_;
  absl::flat_hash_map<Labels, uint32_t> label_sets_{{Labels(), 0}};
  std::optional<profile::SampleIndex> rows_{table_.rows};
  std::vector<RowHandle> handles_;
  absl::flat_hash_map<uint32_t, size_t> handle_of_row_;
};

}  // namespace nexus::collector
