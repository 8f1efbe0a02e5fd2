#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace nexus::collector {

struct CodeRange {
  uint64_t start = 0;
  uint64_t end = 0;

  bool operator==(const CodeRange&) const = default;
};

// Finds all of a set of ranges that hold an address. The ranges may overlap.
template <class Value>
class RangeIndex {
 public:
  void add(CodeRange range, Value value) {
    entries_.push_back({range, value, 0});
    is_sorted_ = false;
  }

  // Calls `visit(range, value)`, first for the range that starts last.
  template <class Visitor>
  void visit_at(uint64_t address, Visitor visit) {
    if (!is_sorted_) sort();
    auto after = std::ranges::upper_bound(entries_, address, {}, start_of);
    for (; after != entries_.begin() && after[-1].reach > address; --after) {
      if (after[-1].range.end > address) visit(after[-1].range, after[-1].value);
    }
  }

 private:
  struct Entry {
    CodeRange range;
    Value value;
    uint64_t reach;  // the highest end among the entries up to this one
  };

  static uint64_t start_of(const Entry& entry) { return entry.range.start; }

  void sort() {
    std::ranges::sort(entries_, {}, start_of);
    uint64_t reach = 0;
    for (Entry& entry : entries_) entry.reach = reach = std::max(reach, entry.range.end);
    is_sorted_ = true;
  }

  std::vector<Entry> entries_;
  bool is_sorted_ = true;
};

}  // namespace nexus::collector
