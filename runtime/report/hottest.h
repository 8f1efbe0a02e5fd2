// The rows of `top`, for its table and its JSON.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "profile/frame_table.h"
#include "report/top.h"
#include "report/totals.h"
#include "report/whole.h"

namespace nexus::report {

// Sorts the first `wanted` rows (0: all) and drops the others. Returns how many it dropped.
template <typename Row, typename Before>
size_t keep_first(std::vector<Row>& rows, size_t wanted, const Before& before) {
  const size_t kept = wanted == 0 ? rows.size() : std::min(wanted, rows.size());
  const size_t left_out = rows.size() - kept;
  std::partial_sort(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(kept), rows.end(), before);
  rows.resize(kept);
  return left_out;
}

struct Ranking {
  std::vector<Total> rows;
  size_t left_out = 0;
};

// A neighbour's `total` is the time in which it called, or was called by, a matching function.
struct Neighbours {
  Ranking matching;
  Ranking callers;
  Ranking callees;
  // These are of the samples that have any matching function.
  Total together;
  Whole whole;
};

class Hottest {
 public:
  // The arguments must outlive this object. `glob` matches the functions whose neighbours are wanted.
  Hottest(const profile::Profile& profile, const TopOptions& options, std::string_view glob);

  [[nodiscard]] const profile::FrameTable& table() const { return table_; }
  // With `mine`, each function has the file and line where it spends most.
  [[nodiscard]] Ranking functions() const;
  [[nodiscard]] Ranking lines() const;
  // Calls among the matching functions are left out.
  [[nodiscard]] Neighbours neighbours() const;

 private:
  [[nodiscard]] Ranking rank_nonzero(std::vector<Total> rows, bool by_total) const;
  [[nodiscard]] Ranking rank(std::vector<Total> rows, bool by_total) const;

  const TopOptions& options_;
  std::string_view glob_;
  std::optional<profile::Profile> own_code_;
  const profile::Profile& profile_;
  profile::FrameTable table_;
};

}  // namespace nexus::report
