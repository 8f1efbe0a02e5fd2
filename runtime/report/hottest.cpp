#include "report/hottest.h"

#include <cstdlib>
#include <tuple>

#include "report/filter.h"
#include "report/globs.h"

namespace nexus::report {
namespace {

profile::Profile own_code_of(profile::Profile profile, std::string_view glob) {
  keep_own_code(profile, glob);
  return profile;
}

// The callers or the callees of some functions. Each counts once per sample.
class NeighbourSums {
 public:
  explicit NeighbourSums(size_t names) : rows_(names), counted_in_(names) {}

  void add(uint32_t name, const profile::Sample& sample, const Total& value) {
    if (std::exchange(counted_in_[name], &sample) == &sample) return;
    rows_[name].name = name;
    rows_[name].total += value.total;
    rows_[name].blocked += value.blocked;
  }
  std::vector<Total> take() && { return std::move(rows_); }

 private:
  std::vector<Total> rows_;
  std::vector<const profile::Sample*> counted_in_;
};

}  // namespace

Hottest::Hottest(const profile::Profile& profile, const TopOptions& options, std::string_view glob)
    : options_(options),
      glob_(glob),
      own_code_(options.mine ? std::optional(own_code_of(profile, glob)) : std::nullopt),
      profile_(own_code_ ? *own_code_ : profile),
      table_(profile_) {}

Ranking Hottest::rank_nonzero(std::vector<Total> rows, bool by_total) const {
  std::erase_if(rows, [](const Total& row) { return row.self == 0 && row.total == 0; });
  return rank(std::move(rows), by_total);
}

Ranking Hottest::rank(std::vector<Total> rows, bool by_total) const {
  const auto key = [&](const Total& row) {
    return std::tuple(-std::abs(by_total ? row.total : row.self), -std::abs(by_total ? row.self : row.total),
                      std::string_view(table_.names()[row.name]), row.file, row.line);
  };
  const size_t left_out =
      keep_first(rows, options_.rows, [&](const Total& a, const Total& b) { return key(a) < key(b); });
  return {.rows = std::move(rows), .left_out = left_out};
}

Ranking Hottest::functions() const {
  std::vector<Total> rows = function_totals(profile_, table_, profile_.default_type);
  if (options_.mine) {
    std::vector<Total> lines = line_totals(profile_, table_, profile_.default_type);
    // The hottest line comes last, and so stays. One whose number is not known is no answer.
    std::ranges::sort(lines, {}, [](const Total& line) {
      return std::tuple(line.line != 0, std::abs(line.self), std::abs(line.total), ~line.line, ~line.file);
    });
    for (const Total& line : lines) {
      rows[line.name].file = line.file;
      rows[line.name].line = line.line;
    }
  }
  return rank_nonzero(std::move(rows), options_.by_total);
}

Ranking Hottest::lines() const {
  return rank_nonzero(line_totals(profile_, table_, profile_.default_type), options_.by_total);
}

Neighbours Hottest::neighbours() const {
  const std::vector<bool> matches = matching_names(table_, glob_);
  NeighbourSums callers(matches.size());
  NeighbourSums callees(matches.size());
  Total together;
  Whole whole;
  std::vector<uint32_t> stack;
  for (const profile::Sample& sample : profile_.samples) {
    table_.names_of(sample, stack);
    if (std::ranges::none_of(stack, [&](uint32_t name) { return matches[name]; })) continue;
    Total value{.total = sample.values[profile_.default_type]};
    value.blocked = is_blocked(profile_.label_sets[sample.label_set]) ? value.total : 0;
    whole.add(value.total, profile_.label_sets[sample.label_set]);
    together.total += value.total;
    together.self += matches[stack.back()] ? value.total : 0;
    for (size_t at = 1; at < stack.size(); ++at) {
      if (matches[stack[at]] && !matches[stack[at - 1]]) callers.add(stack[at - 1], sample, value);
      if (matches[stack[at - 1]] && !matches[stack[at]]) callees.add(stack[at], sample, value);
    }
  }
  std::vector<Total> matching = function_totals(profile_, table_, profile_.default_type);
  std::erase_if(matching, [&](const Total& row) { return !matches[row.name] || !row.has_samples; });
  return {.matching = rank(std::move(matching), true),
          .callers = rank_nonzero(std::move(callers).take(), true),
          .callees = rank_nonzero(std::move(callees).take(), true),
          .together = together,
          .whole = whole};
}

}  // namespace nexus::report
