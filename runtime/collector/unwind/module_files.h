// Finds and keeps the file of each module that the program has loaded.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collector/symbols/binary.h"
#include "collector/unwind/memory_map.h"
#include "collector/unwind/process_memory.h"
#include "collector/unwind/program.h"

namespace nexus::collector {

// The files that have been found for any process.
class Binaries {
  friend class ModuleFiles;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Binary>> all_;
  absl::flat_hash_map<std::pair<std::string, uint64_t>, const Binary*> by_inode_;
  absl::flat_hash_map<uint64_t, const Binary*> by_fingerprint_;
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, const Binary*> images_;  // by fingerprint and inode
};

class ModuleFiles {
 public:
  ModuleFiles(const Program& program, const ProcessMemory& memory, Binaries& binaries)
      : program_(program), memory_(memory), binaries_(binaries) {}

  // The module that is loaded at `start`, or null. `ranges` is the memory map from the range with `start` on.
  const Binary* open(uint64_t start, std::span<const MappedRange> ranges);

  // Null unless exactly one file has that fingerprint.
  [[nodiscard]] const Binary* find(uint64_t fingerprint) const;

 private:
  [[nodiscard]] std::unique_ptr<Binary> open_mapped(uint64_t start, const MappedRange& range,
                                                    std::optional<uint64_t> fingerprint) const;
  [[nodiscard]] std::unique_ptr<Binary> open_moved(uint64_t start, std::span<const MappedRange> ranges,
                                                   uint64_t fingerprint) const;
  [[nodiscard]] std::unique_ptr<Binary> open_if_it_fits(const std::string& place, const std::string& path,
                                                        uint64_t start,
                                                        std::optional<uint64_t> fingerprint) const;
  [[nodiscard]] bool has_loaded_build_id(const Binary& binary, uint64_t start) const;
  [[nodiscard]] std::string descriptor_with(uint64_t inode) const;
  [[nodiscard]] bool is_program(uint64_t start) const;
  const Binary* keep(std::unique_ptr<Binary> binary);

  Program program_;
  const ProcessMemory& memory_;
  Binaries& binaries_;
  bool has_warned_ = false;
};

}  // namespace nexus::collector
