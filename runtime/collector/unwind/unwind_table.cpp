#include "collector/unwind/unwind_table.h"

#include <dwarf.h>

#include <cstdlib>
#include <span>

#include "wire/record.h"

namespace nexus::collector {
namespace {

struct RegisterNumbers {
  unsigned sp;
  unsigned fp;
};

RegisterNumbers registers_of(const Binary& binary) {
  return binary.machine == EM_AARCH64 ? RegisterNumbers{31, 29} : RegisterNumbers{7, 6};
}

struct RegisterPlusOffset {
  Dwarf_Word number;
  int64_t offset;
};

std::optional<RegisterPlusOffset> decode(const Dwarf_Op& op) {
  if (op.atom == DW_OP_bregx) return RegisterPlusOffset{op.number, static_cast<int64_t>(op.number2)};
  if (op.atom < DW_OP_breg0 || op.atom > DW_OP_breg31) return std::nullopt;
  return RegisterPlusOffset{Dwarf_Word{op.atom} - DW_OP_breg0, static_cast<int64_t>(op.number)};
}

std::optional<Step::Saved> register_plus_offset(const Dwarf_Op& op, RegisterNumbers numbers) {
  const std::optional<RegisterPlusOffset> sum = decode(op);
  if (!sum || (sum->number != numbers.sp && sum->number != numbers.fp)) return std::nullopt;
  return Step::Saved{sum->number == numbers.sp ? Step::Origin::Sp : Step::Origin::Fp, sum->offset};
}

bool read_base(Dwarf_Frame* frame, RegisterNumbers numbers, uint64_t address, Step& step) {
  Dwarf_Op* first = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame, &first, &count) != 0 || count == 0) return false;
  const std::span ops(first, count);
  const std::optional<Step::Saved> base = register_plus_offset(ops[0], numbers);
  if (!base) {
    const std::optional<RegisterPlusOffset> sum = decode(ops[0]);
    if (!sum || count != 1 || sum->number >= wire::kMostGeneralRegisters) return false;
    step.kind = Step::Kind::FromRegister;
    step.base = {Step::Origin::Register, sum->offset};
    step.base_register = static_cast<uint8_t>(sum->number);
    return true;
  }
  step.base = *base;
  // Code that realigns its stack keeps the old stack pointer in memory.
  if (count == 2 && ops[1].atom == DW_OP_deref) step.offset_of_stored_base = 0;
  if (count == 3 && ops[1].atom == DW_OP_deref && ops[2].atom == DW_OP_plus_uconst)
    step.offset_of_stored_base = static_cast<int64_t>(ops[2].number);
  // An x86-64 PLT entry has pushed one more word from some offset within its 16 bytes.
  const bool is_plt = count == 9 && ops[1].atom == DW_OP_breg16 && ops[5].atom == DW_OP_ge;
  if (is_plt && static_cast<int>(address & 15) >= ops[4].atom - DW_OP_lit0) step.base.offset += 8;
  return count == 1 || step.offset_of_stored_base || is_plt;
}

Step::Kind read_saved(Dwarf_Frame* frame, unsigned number, RegisterNumbers numbers, Step::Saved& saved) {
  Dwarf_Op storage[3];
  Dwarf_Op* first = nullptr;
  size_t count = 0;
  if (dwarf_frame_register(frame, static_cast<int>(number), storage, &first, &count) != 0)
    return Step::Kind::Unknown;
  saved = {Step::Origin::Register, 0};
  if (count == 0) return first == nullptr ? Step::Kind::Steps : Step::Kind::Outermost;
  if (count > 2 ||
      (count == 1 && first->atom != DW_OP_call_frame_cfa && !register_plus_offset(*first, numbers))) {
    return Step::Kind::Unknown;
  }
  const Dwarf_Op& last = first[count - 1];
  if (last.atom == DW_OP_call_frame_cfa || last.atom == DW_OP_plus_uconst) {
    saved = {Step::Origin::Base, last.atom == DW_OP_plus_uconst ? static_cast<int64_t>(last.number) : 0};
    return Step::Kind::Steps;
  }
  const std::optional<Step::Saved> place = register_plus_offset(last, numbers);
  if (place) saved = *place;
  return place ? Step::Kind::Steps : Step::Kind::Unknown;
}

}  // namespace

UnwindTable::UnwindTable(const Binary& binary)
    : binary_(binary),
      elf_(binary.is_unchanged() ? binary.file.get() : -1),
      entries_(elf_.get() != nullptr ? dwarf_getcfi_elf(elf_.get()) : nullptr, &dwarf_cfi_end) {}

UnwindTable::Row UnwindTable::row_at(uint64_t address) const {
  Dwarf_Frame* found = nullptr;
  const bool exists = entries_ != nullptr && dwarf_cfi_addrframe(entries_.get(), address, &found) == 0;
  return {exists ? found : nullptr, &std::free};
}

std::optional<Step::Saved> UnwindTable::place_of_register(uint64_t address, unsigned number) const {
  const Row row = row_at(address);
  Step::Saved saved{};
  if (row == nullptr || read_saved(row.get(), number, registers_of(binary_), saved) == Step::Kind::Unknown)
    return std::nullopt;
  return saved;
}

std::optional<Step> UnwindTable::step_at(uint64_t address) const {
  const Row row = row_at(address);
  Dwarf_Frame* const found = row.get();
  if (found == nullptr) return std::nullopt;
  const RegisterNumbers numbers = registers_of(binary_);
  Step step;
  const int return_register = dwarf_frame_info(found, nullptr, nullptr, &step.is_signal_frame);
  step.kind = read_saved(found, static_cast<unsigned>(return_register), numbers, step.return_address);
  if (step.kind == Step::Kind::Steps &&
      (!read_base(found, numbers, address, step) ||
       read_saved(found, numbers.fp, numbers, step.fp) == Step::Kind::Unknown)) {
    step.kind = Step::Kind::Unknown;
  }
  return step;
}

const FunctionRanges& UnwindTable::functions() {
  return functions_ ? *functions_ : functions_.emplace(binary_);
}

}  // namespace nexus::collector
