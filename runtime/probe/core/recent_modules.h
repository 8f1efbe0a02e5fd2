// A small cache of the address ranges of loaded modules, for the code that fingerprints a stack's libraries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

namespace nexus::probe {

struct Extent {
  uint64_t start;
  uint64_t size;
  [[nodiscard]] unsigned holds(uint64_t address) const { return address - start < size ? 1 : 0; }
};

// The few modules that were met last, which spares questions to the loader.
class RecentModules {
 public:
  void add(Extent module) { modules_[count_++ % std::size(modules_)] = module; }
  [[nodiscard]] unsigned hold(uint64_t address) const {
    unsigned any = 0;
    for (const Extent& module : modules_) any |= module.holds(address);
    return any;
  }

 private:
  Extent modules_[4];
  size_t count_;
};

}  // namespace nexus::probe
