// The names of a binary's global and static variables.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/symbols/binary.h"
#include "collector/symbols/elf_file.h"

namespace nexus::collector {

class VariableNames {
 public:
  // Reads the binary's symbols, and those of its debug file.
  explicit VariableNames(const Binary& binary);

  // "queue" for the start of a variable, and "queue+40" for a place in it. Empty outside all of them.
  // Variables that share a name have their source file, as in "queue (jobs.cpp)", and if need be a number.
  [[nodiscard]] std::string name_at(uint64_t address) const;

 private:
  struct Variable {
    uint64_t start;
    uint64_t size;
    std::string name;
    std::string origin;  // what tells it from its namesakes
  };

  void add_variables(const ElfFile& elf);
  void tell_namesakes_apart();

  std::vector<Variable> variables_;  // by their starts
};

}  // namespace nexus::collector
