// The programs and libraries that a process has loaded, as files.
#pragma once

#include <elf.h>
#include <sys/stat.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/system.h"
#include "collector/symbols/watched_file.h"

namespace nexus::collector {

struct DebugFile {
  base::Descriptor file;  // not open if there is none
  std::string path;
  WatchedFile watch;
};

// An ELF file that the program has loaded. It is held open, so it may be deleted or replaced. Never changes.
struct Binary {
  base::Descriptor file;
  std::string path;
  std::string build_id;
  uint64_t fingerprint = 0;             // wire::hash_module of its start
  bool is_told_by_fingerprint = false;  // true if that covers a build id; else other builds may have it too
  uint16_t machine = 0;
  std::vector<Elf64_Phdr> segments;
  uint64_t first_address = 0;  // of its first page; like all addresses here, before relocation
  uint64_t end_address = 0;
  uint64_t first_bias = 0;  // where it was first seen; reports show its addresses there
  struct stat status{};
  DebugFile debug_file;  // see hold_debug_file

  // Null if it is no 64-bit ELF program or library.
  static std::unique_ptr<Binary> read(base::Descriptor file, std::string path, uint64_t loaded_at);

  [[nodiscard]] const Elf64_Phdr* code_segment_at(uint64_t address) const;
  // Returns the part of `buffer` that could be filled.
  std::span<uint8_t> read_at(uint64_t address, std::span<uint8_t> buffer) const;
  // False once the file has been written over in place.
  [[nodiscard]] bool is_unchanged() const;
};

}  // namespace nexus::collector
