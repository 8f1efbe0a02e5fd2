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

  // Absent if no entry covers the address. The step is Unknown if its entry needs other registers.
  [[nodiscard]] std::optional<Step> step_at(uint64_t address) const;
  const FunctionRanges& functions();

 private:
  const Binary& binary_;
  ElfFile elf_;
  std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)> entries_;
  std::optional<FunctionRanges> functions_;
};

}  // namespace nexus::collector
