// Tells which file an address of the program belonged to when a sample was taken.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>

#include "collector/symbols/frame.h"
#include "collector/unwind/module_files.h"
#include "collector/unwind/program.h"
#include "wire/record.h"

namespace nexus::collector {

struct Place {
  enum class Kind : uint8_t {
    Stable,     // no other file has been seen there, so its rules may be published
    Reused,     // the file is known, but published rules may be another file's
    Generated,  // executable memory outside any module; it may be a second mapping of a module's code
    Unknown,    // in a library that went away unseen
    NotCode,
  };
  Kind kind;
  Frame frame;
};

// The program's own descriptors of its `maps` and `mem` in /proc, which the collector may not be allowed to open.
struct ProcessFiles {
  base::Descriptor maps;
  base::Descriptor memory{};
};

class AddressSpace {
 public:
  AddressSpace(const Program& program, ProcessFiles files, Binaries& binaries);

  Place find(uint64_t address, std::span<const wire::Fingerprint> fingerprints);
  // The module whose variables the address lies among, by the map as it was last read. The binary is null if none.
  [[nodiscard]] Frame find_data(uint64_t address) const;
  // Whether the address was executable when the map was last read. This is for words that are likely to be data.
  [[nodiscard]] bool may_be_code(uint64_t address) const;
  // Whether the address lies in a module that cannot be unloaded.
  [[nodiscard]] bool is_lasting(uint64_t address) const;
  // Calls visit(start, binary) for each module that is loaded now.
  template <class Visit>
  void for_each_module(Visit visit) {
    refresh();
    for (const auto& [start, range] : loaded_) visit(start, *range.binary);
  }

  // Where modules start, or once started, in places that several have had.
  [[nodiscard]] std::vector<uint64_t> reused_starts() const {
    std::vector<uint64_t> starts;
    for (const auto& [start, range] : used_) {
      if (!range.reused) continue;
      starts.push_back(start);
      for (auto inner = loaded_.upper_bound(start); inner != loaded_.end() && inner->first < range.end;
           ++inner)
        starts.push_back(inner->first);
    }
    return starts;
  }

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Binary* main_binary() const { return main_binary_; }
  [[nodiscard]] const ProcessMemory& memory() const { return memory_; }

 private:
  struct Range {
    uint64_t end;
    const Binary* binary;
    bool reused = false;
    uint64_t address_in_binary = 0;  // of the start of a second mapping
  };

  // Reads the map again, unless that would take more than a fifth of the collector's time.
  void refresh();
  std::string read_map();
  [[nodiscard]] bool holds_code(const MappedRange& range) const;
  [[nodiscard]] bool may_start_module(std::span<const MappedRange> ranges) const;
  void add_module(uint64_t start, std::span<const MappedRange> ranges);
  void add_second_mapping(const MappedRange& range, std::span<const MappedRange> all);
  const Binary* find_fingerprinted(const wire::Fingerprint& fingerprint);
  Place place_in(const Binary& binary, uint64_t start, uint64_t address);
  Place find_in_map(uint64_t address);

  Program program_;
  base::Descriptor maps_;
  ProcessMemory memory_;
  ModuleFiles files_;
  uint64_t next_refresh_ns_ = 0;
  uint64_t refreshed_ns_ = 0;
  const Binary* main_binary_ = nullptr;
  std::set<uint64_t>
      told_starts_;  // of the modules that the probe has told of, which the map may not show as such
  // These are keyed by their starts.
  std::map<uint64_t, Range> lasting_;  // the modules that cannot be unloaded
  std::map<uint64_t, Range> loaded_;
  std::map<uint64_t, Range> executable_;
  std::map<uint64_t, Range> used_;  // where samples have met libraries that can be unloaded
};

}  // namespace nexus::collector
