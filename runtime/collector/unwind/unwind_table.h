// What a binary's .eh_frame says about the stack pointer, the frame pointer and the return address.
//
// libdw finds and interprets the entries. Its own unwinder is not used: it needs every register, and it does not
// tell the rules that the probe is to learn.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "collector/symbols/binary.h"
#include "collector/symbols/elf_file.h"
#include "collector/symbols/function_ranges.h"
#include "collector/unwind/step.h"

namespace nexus::collector {

class UnwindTable {
 public:
  explicit UnwindTable(const Binary& binary);

  // Absent if no entry covers the address. The step is Unknown if its entry is too intricate.
  [[nodiscard]] std::optional<Step> step_at(uint64_t address) const;
  // Where the code at the address keeps its caller's value of the register with this DWARF number.
  [[nodiscard]] std::optional<Step::Saved> place_of_register(uint64_t address, unsigned number) const;
  const FunctionRanges& functions();

 private:
  using Row = std::unique_ptr<Dwarf_Frame, void (*)(void*)>;

  [[nodiscard]] Row row_at(uint64_t address) const;

  const Binary& binary_;
  ElfFile elf_;
  std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)> entries_;
  std::optional<FunctionRanges> functions_;
};

}  // namespace nexus::collector
