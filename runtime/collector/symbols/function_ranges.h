// Where functions begin and end, by a binary's unwind tables. Stripping leaves those in place.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collector/symbols/binary.h"

namespace nexus::collector {

class FunctionRanges {
 public:
  explicit FunctionRanges(const Binary& binary);

  // The start of the function that holds `address`. Absent if no table covers the address.
  [[nodiscard]] std::optional<uint64_t> start_of(uint64_t address) const;
  // The start of the last function at or before `address`, or 0.
  [[nodiscard]] uint64_t start_before(uint64_t address) const;

 private:
  struct Entry {
    uint64_t start;
    uint64_t description;  // the address of the function's entry in .eh_frame
  };
  void read_search_table();
  void read_section();

  const Binary& binary_;
  std::vector<Entry> entries_;
};

}  // namespace nexus::collector
