// Reads the program's memory, for code that has no file.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/system.h"
#include "collector/symbols/binary.h"

namespace nexus::collector {

class ProcessMemory {
 public:
  // `file` is the program's `mem` in /proc. Without it nothing can be read.
  explicit ProcessMemory(base::Descriptor file) : file_(std::move(file)) {}

  // Returns the part of `buffer` that could be filled.
  std::span<uint8_t> read(uint64_t address, std::span<uint8_t> buffer) const;

  template <class Item>
  [[nodiscard]] bool read_all(uint64_t address, std::span<Item> items) const {
    return read(address, {reinterpret_cast<uint8_t*>(items.data()), items.size_bytes()}).size() ==
           items.size_bytes();
  }
  // The program allows that only if it listens.
  [[nodiscard]] bool is_writable() const;
  void write(uint64_t address, uint32_t word) const;
  // Rebuilds the file of the module that is loaded at `start`. It has the code, the unwind tables, the exported
  // symbols and the build id, and no sections. Null if there is no module.
  [[nodiscard]] std::unique_ptr<Binary> copy_module(uint64_t start, const std::string& path) const;

 private:
  base::Descriptor file_;
};

}  // namespace nexus::collector
