#include "collector/unwind/unwind_tables.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>

namespace nexus::collector {
namespace {

constexpr size_t kMaxCachedSteps = size_t{1} << 18;

struct RegisterNumbers {
  unsigned sp;
  unsigned fp;
};

RegisterNumbers registers_of(const Binary& binary) {
  return binary.machine == EM_AARCH64 ? RegisterNumbers{31, 29} : RegisterNumbers{7, 6};
}

std::optional<Step::Saved> register_plus_offset(const Dwarf_Op& op, RegisterNumbers numbers) {
  const bool is_extended = op.atom == DW_OP_bregx;
  if (!is_extended && (op.atom < DW_OP_breg0 || op.atom > DW_OP_breg31)) return std::nullopt;
  const Dwarf_Word number = is_extended ? op.number : op.atom - DW_OP_breg0;
  if (number != numbers.sp && number != numbers.fp) return std::nullopt;
  return Step::Saved{number == numbers.sp ? Step::Origin::Sp : Step::Origin::Fp,
                     static_cast<int64_t>(is_extended ? op.number2 : op.number)};
}

bool read_base(Dwarf_Frame* frame, RegisterNumbers numbers, uint64_t address, Step& step) {
  Dwarf_Op* first = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame, &first, &count) != 0 || count == 0) return false;
  const std::span ops(first, count);
  const std::optional<Step::Saved> base = register_plus_offset(ops[0], numbers);
  if (!base) return false;
  step.base = *base;
  step.base_is_stored = count == 2 && ops[1].atom == DW_OP_deref;
  // An x86-64 PLT entry has pushed one more word from some offset within its 16 bytes.
  const bool is_plt = count == 9 && ops[1].atom == DW_OP_breg16 && ops[5].atom == DW_OP_ge;
  if (is_plt && static_cast<int>(address & 15) >= ops[4].atom - DW_OP_lit0) step.base.offset += 8;
  return count == 1 || step.base_is_stored || is_plt;
}

Step::Kind read_saved(Dwarf_Frame* frame, unsigned number, RegisterNumbers numbers, Step::Saved& saved) {
  Dwarf_Op storage[3];
  Dwarf_Op* first = nullptr;
  size_t count = 0;
  if (dwarf_frame_register(frame, static_cast<int>(number), storage, &first, &count) != 0)
    return Step::Kind::Unsupported;
  saved = {Step::Origin::Register, 0};
  if (count == 0) return first == nullptr ? Step::Kind::Steps : Step::Kind::Outermost;
  if (count > 2 ||
      (count == 1 && first->atom != DW_OP_call_frame_cfa && !register_plus_offset(*first, numbers))) {
    return Step::Kind::Unsupported;
  }
  const Dwarf_Op& last = first[count - 1];
  if (last.atom == DW_OP_call_frame_cfa || last.atom == DW_OP_plus_uconst) {
    saved = {Step::Origin::Base, last.atom == DW_OP_plus_uconst ? static_cast<int64_t>(last.number) : 0};
    return Step::Kind::Steps;
  }
  const std::optional<Step::Saved> place = register_plus_offset(last, numbers);
  if (place) saved = *place;
  return place ? Step::Kind::Steps : Step::Kind::Unsupported;
}

}  // namespace

std::optional<wire::Rule> Step::as_rule() const {
  using Return = wire::Rule::Return;
  if (kind == Kind::Outermost) return wire::Rule{false, 0, 0, Return::None};
  const auto in_words = [](int64_t bytes, uint32_t most) {
    return bytes >= 0 && bytes % 8 == 0 && bytes / 8 <= most;
  };
  const bool fp_is_saved = fp.origin == Origin::Base && fp.offset != 0;
  if (kind != Kind::Steps || base_is_stored || is_signal_frame ||
      !in_words(base.offset, wire::Rule::kMaxBaseWords) ||
      (fp_is_saved ? !in_words(-fp.offset, wire::Rule::kMaxSavedFpWords) : fp.origin != Origin::Register)) {
    return std::nullopt;
  }
  wire::Rule rule{base.origin == Origin::Fp, static_cast<uint32_t>(base.offset / 8),
                  static_cast<uint32_t>(-fp.offset / 8), Return::InLinkRegister};
  if (return_address == Saved{Origin::Base, -8}) {
    rule.return_address = Return::BelowBase;
  } else if (fp_is_saved && return_address == Saved{Origin::Base, fp.offset + 8}) {
    rule.return_address = Return::AboveSavedFp;
  } else if (return_address.origin != Origin::Register) {
    return std::nullopt;
  }
  return rule;
}

class UnwindTables::Table {
 public:
  explicit Table(const Binary& binary) : binary_(binary) {
    elf_version(EV_CURRENT);
    // Read, not mapped: a library that is overwritten in place must not take the collector down.
    if (binary.is_unchanged()) elf_ = elf_begin(binary.file.get(), ELF_C_READ, nullptr);
    cfi_ = elf_ != nullptr ? dwarf_getcfi_elf(elf_) : nullptr;
  }
  ~Table() {
    dwarf_cfi_end(cfi_);
    elf_end(elf_);
  }
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  Step step_at(uint64_t address) {
    Step step;
    Dwarf_Frame* found = nullptr;
    if (cfi_ == nullptr || dwarf_cfi_addrframe(cfi_, address, &found) != 0) return step;
    const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> frame(found, &std::free);
    const RegisterNumbers numbers = registers_of(binary_);
    const int return_register = dwarf_frame_info(found, nullptr, nullptr, &step.is_signal_frame);
    step.kind = read_saved(found, static_cast<unsigned>(return_register), numbers, step.return_address);
    if (step.kind != Step::Kind::Steps) return step;
    // A frame that is realigned through some other register still has a frame record.
    if (!read_base(found, numbers, address, step)) return Step{};
    if (read_saved(found, numbers.fp, numbers, step.fp) == Step::Kind::Unsupported)
      step.kind = Step::Kind::Unsupported;
    return step;
  }

  std::optional<uint64_t> function_start(uint64_t address) {
    if (starts_.empty()) read_starts();
    const auto after = std::ranges::upper_bound(starts_, address);
    return after != starts_.begin() ? std::optional(*std::prev(after)) : std::nullopt;
  }

 private:
  // From the search table in .eh_frame_hdr, in the one encoding that linkers use.
  void read_starts() {
    const auto segment =
        std::ranges::find(binary_.segments, Elf64_Word{PT_GNU_EH_FRAME}, &Elf64_Phdr::p_type);
    if (segment == binary_.segments.end()) return;
    std::vector<uint8_t> buffer(std::min<size_t>(segment->p_filesz, size_t{64} << 20));
    const std::span<const uint8_t> table = binary_.read_at(segment->p_vaddr, buffer);
    if (table.size() < 12 || table[2] != DW_EH_PE_udata4 || table[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
      return;
    for (size_t offset = 12; offset + 8 <= table.size(); offset += 8) {
      int32_t start = 0;
      std::memcpy(&start, &table[offset], sizeof start);
      starts_.push_back(segment->p_vaddr + static_cast<uint64_t>(start));
    }
    std::ranges::sort(starts_);
  }

  const Binary& binary_;
  Elf* elf_ = nullptr;
  Dwarf_CFI* cfi_ = nullptr;
  std::vector<uint64_t> starts_;
};

UnwindTables::UnwindTables() = default;
UnwindTables::~UnwindTables() = default;

UnwindTables::Table& UnwindTables::table_of(const Binary& binary) {
  std::unique_ptr<Table>& table = tables_[&binary];
  if (table == nullptr) table = std::make_unique<Table>(binary);
  return *table;
}

Step UnwindTables::step_at(const Frame& frame) {
  if (frame.binary == nullptr) return {};
  if (steps_.size() >= kMaxCachedSteps) steps_.clear();
  const auto [entry, is_new] = steps_.try_emplace(frame);
  if (is_new) entry->second = table_of(*frame.binary).step_at(frame.address);
  return entry->second;
}

std::optional<uint64_t> UnwindTables::function_start(const Frame& frame) {
  return frame.binary != nullptr ? table_of(*frame.binary).function_start(frame.address) : std::nullopt;
}

}  // namespace nexus::collector
