// The program's sites as a request sees them, read from its memory. probe/sites/waking.h has the probe's side.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collector/process/host.h"
#include "collector/unwind/address_space.h"

namespace nexus::collector {

class Sites {
 public:
  Sites(Host& host, AddressSpace& addresses);

  enum class Kind : uint8_t { Profile, Trace };

  // False if no such site matches, be it passed or not. A dormant profile site does not count.
  bool may_have(std::string_view glob, Kind kind);
  // Makes the matching trace sites new, so that the next call of each settles it again.
  void make_new(std::string_view glob);

 private:
  struct Met {
    uint64_t site;
    std::string name;
    bool is_lasting;
  };

  void read_met_sites();
  [[nodiscard]] std::string read_name(uint64_t address, size_t longest) const;
  [[nodiscard]] bool table_has(uint64_t start, uint64_t end, std::string_view glob, Kind kind) const;
  [[nodiscard]] bool notes_have(uint64_t start, size_t size, std::string_view glob, Kind kind) const;

  Host& host_;
  AddressSpace& addresses_;
  const ProcessMemory& memory_;
  uint64_t latest_met_ = 0;
  std::vector<Met> met_;
};

}  // namespace nexus::collector
