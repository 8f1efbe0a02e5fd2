#include "collector/symbols/debug_info.h"

#include <absl/container/node_hash_map.h>
#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>
#include <unistd.h>

#include <filesystem>

#include "collector/symbols/code_index.h"
#include "collector/symbols/demangle.h"
#include "collector/symbols/gcc_names.h"

namespace nexus::collector {
namespace {

using namespace llvm::dwarf;

// A build folder is seldom further than this above the programs that it holds.
constexpr int kFoldersAbove = 4;

struct DwarfFile {
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  std::unique_ptr<llvm::object::ObjectFile> object;
  std::unique_ptr<llvm::DWARFContext> context;  // null if the file cannot be read
};

DwarfFile map_dwarf(int file, const std::string& path, const std::string& package = {}) {
  DwarfFile mapped;
  auto bytes = llvm::MemoryBuffer::getOpenFile(file, path, UINT64_MAX, /*RequiresNullTerminator=*/false);
  if (!bytes) return mapped;
  mapped.bytes = std::move(*bytes);
  auto object = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile(*mapped.bytes, /*InitContent=*/true));
  if (!object) return mapped;
  mapped.object = std::move(*object);
  // LLVM's complaints would go to the program's stderr.
  mapped.context =
      llvm::DWARFContext::create(*mapped.object, llvm::DWARFContext::ProcessDebugRelocations::Ignore, nullptr,
                                 package, llvm::consumeError, llvm::consumeError);
  return mapped;
}

// The recorded path may be relative or remapped, or the tree may have moved. So each of its endings is tried in
// the binary's folder and in those above it.
std::vector<std::string> places_of_split_unit(const std::filesystem::path& recorded,
                                              const std::filesystem::path& binary) {
  std::vector<std::string> places;
  std::filesystem::path folder = binary.parent_path();
  for (int level = 0; level <= kFoldersAbove; ++level, folder = folder.parent_path()) {
    const std::string whole = "/" + recorded.relative_path().string();
    for (size_t slash = 0; slash != std::string::npos; slash = whole.find('/', slash + 1)) {
      std::string place = folder.string() + whole.substr(slash);
      if (access(place.c_str(), R_OK) == 0) places.push_back(std::move(place));
    }
  }
  return places;
}

uint64_t address_of(const llvm::DWARFDebugLine::Row& row) { return row.Address.Address; }

bool has_row_at(CodeIndex::Rows rows, uint64_t address) {
  return std::ranges::binary_search(rows, address, {}, address_of);
}

// gold and mold may keep no symbol of a function that they have folded into another.
bool hides_folding(const llvm::object::ObjectFile& object) {
  return llvm::any_of(object.sections(), [](const llvm::object::SectionRef& section) {
    const llvm::StringRef name = llvm::expectedToOptional(section.getName()).value_or("");
    return name == ".note.gnu.gold-version" ||
           (name == ".comment" &&
            llvm::expectedToOptional(section.getContents()).value_or("").contains("mold "));
  });
}

class LlvmDebugInfo final : public DebugInfo {
 public:
  LlvmDebugInfo(DwarfFile file, DwarfFile supplement, std::string binary_path, const std::string& package)
      : file_(std::move(file)),
        supplement_(std::move(supplement)),
        binary_path_(std::move(binary_path)),
        package_(package),
        entries_(supplement_.context.get()),
        index_(*file_.context, *file_.object),
        hides_folding_(hides_folding(*file_.object)) {}

  std::vector<DebugFrame> frames_at(uint64_t address, const std::optional<CodeRange>& symbol) override {
    const Code code = code_at(address, symbol);
    if (code.unit == nullptr) return {};
    // Several rows may share an address. The last is the innermost, and the first opens the function.
    const auto after = std::ranges::upper_bound(code.rows, address, {}, address_of);
    DebugFrame frame = after != code.rows.begin() ? frame_of(*code.unit, after[-1]) : DebugFrame{};
    if (!code.function) return {frame};
    std::vector<DebugFrame> frames;
    for (const llvm::DWARFDie entry : index_.inlined_at(code.function, address)) {
      frames.push_back({&function_of(entry), frame.file, frame.line});
      if (entry.getTag() != DW_TAG_inlined_subroutine) break;
      frame.file = file_name(*entry.getDwarfUnit(), DwarfEntries::number(entry, DW_AT_call_file));
      frame.line = static_cast<int64_t>(DwarfEntries::number(entry, DW_AT_call_line));
    }
    return frames;
  }

  DebugFrame opening_of(uint64_t address, const std::optional<CodeRange>& symbol) override {
    const Code code = code_at(address, symbol);
    const auto row = std::ranges::lower_bound(code.rows, address, {}, address_of);
    return row != code.rows.end() && address_of(*row) == address ? frame_of(*code.unit, *row) : DebugFrame{};
  }

  // Of a function that has been folded, only the lines are sure to keep their address.
  std::vector<const DebugFunction*> folded_into(CodeRange symbol) override {
    std::vector<const DebugFunction*> found;
    if (!hides_folding_) return found;
    for (llvm::DWARFUnit* unit : index_.units_that_may_share(symbol)) {
      for (const CodeIndex::Sequence& sequence : index_.sequences_at(*unit, symbol.start)) {
        if (sequence.range != symbol) continue;
        if (const DebugFunction* function = owner_of(*unit, sequence)) found.push_back(function);
      }
    }
    return found;
  }

 private:
  struct Code {
    llvm::DWARFUnit* unit = nullptr;
    llvm::DWARFDie function{};  // none for assembly, and for some functions with -gline-tables-only
    CodeIndex::Rows rows{};
  };
  struct Contents {
    llvm::DWARFUnit* unit;
    WatchedFile file{};
  };

  Code code_at(uint64_t address, const std::optional<CodeRange>& symbol) {
    Code best;
    CodeRange best_range;
    Agreement best_agreement = Agreement::None;
    for (llvm::DWARFUnit* unit : index_.units_at(address)) {
      const std::vector<CodeIndex::Function> functions = index_.functions_at(contents_of(*unit), address);
      if (functions.empty() && best.unit == nullptr) best = lines_alone(*unit, address, symbol);
      for (const auto& [range, entry] : functions) {
        if (agreement_of(range, symbol) <= best_agreement) continue;
        best = {unit, entry};
        best_range = range;
        best_agreement = agreement_of(range, symbol);
      }
      if (best_agreement == Agreement::Exact) break;
    }
    if (best.function) best.rows = rows_of(best, best_range, address);
    return best;
  }

  // A function's lines begin where it does.
  Code lines_alone(llvm::DWARFUnit& unit, uint64_t address, const std::optional<CodeRange>& symbol) {
    for (const CodeIndex::Sequence& sequence : index_.sequences_at(unit, address)) {
      if (!symbol || has_row_at(sequence.rows, symbol->start)) return {&unit, {}, sequence.rows};
    }
    return {};
  }

  // Functions that the linker has folded each have lines for the one address.
  CodeIndex::Rows rows_of(const Code& code, CodeRange range, uint64_t address) {
    const std::vector<CodeIndex::Sequence> sequences = index_.sequences_at(*code.unit, address);
    if (sequences.size() <= 1) return sequences.empty() ? CodeIndex::Rows() : sequences.front().rows;
    const DebugFunction& function = function_of(code.function);
    const auto distance = [&](const CodeIndex::Sequence& sequence) {
      const auto row = std::ranges::lower_bound(sequence.rows, range.start, {}, address_of);
      const bool opens = row != sequence.rows.end() && address_of(*row) == range.start;
      const DebugFrame opening = opens ? frame_of(*code.unit, *row) : DebugFrame{};
      return std::tuple(!opens, sequence.range != range, opening.file != function.file,
                        opening.line < function.line, std::abs(opening.line - function.line));
    };
    return std::ranges::min(sequences, {}, distance).rows;
  }

  // The last function of the right size that is declared before the first of the lines.
  const DebugFunction* owner_of(llvm::DWARFUnit& unit, const CodeIndex::Sequence& sequence) {
    const DebugFrame opening = frame_of(unit, sequence.rows.front());
    const DebugFunction* owner = nullptr;
    for (const llvm::DWARFDie entry : index_.functions_that_may_share(contents_of(unit), sequence.range)) {
      const DebugFunction& function = function_of(entry);
      if (function.file == opening.file && function.line <= opening.line &&
          (owner == nullptr || function.line >= owner->line)) {
        owner = &function;
      }
    }
    return owner;
  }

  DebugFrame frame_of(llvm::DWARFUnit& unit, const llvm::DWARFDebugLine::Row& row) {
    return {nullptr, file_name(unit, row.File), row.Line};
  }

  // The split unit of a skeleton, for as long as its file is unchanged; or else the unit itself.
  llvm::DWARFUnit& contents_of(llvm::DWARFUnit& unit) {
    const auto [entry, is_new] = contents_.try_emplace(&unit, Contents{&unit});
    Contents& contents = entry->second;
    if (is_new && !package_.is_overwritten()) {
      open_split_unit(unit);
      if (llvm::DWARFUnit* split = unit.getNonSkeletonUnitDIE().getDwarfUnit();
          split != nullptr && split != &unit)
        contents = {split, WatchedFile(split->getContext().getDWARFObj().getFileName().str())};
    }
    if (contents.file.is_overwritten()) contents = {&unit};
    return *contents.unit;
  }

  // LLVM takes a file only if it has the unit's id.
  void open_split_unit(llvm::DWARFUnit& unit) {
    const llvm::DWARFDie root = unit.getUnitDIE();
    std::string_view name = entries_.text(root, DW_AT_dwo_name);
    if (name.empty()) name = entries_.text(root, DW_AT_GNU_dwo_name);
    if (name.empty()) return;
    const auto recorded = std::filesystem::path(entries_.text(root, DW_AT_comp_dir)) / name;
    if (unit.getNonSkeletonUnitDIE().getDwarfUnit() != &unit) return;
    for (const std::string& place : places_of_split_unit(recorded, binary_path_)) {
      if (unit.getNonSkeletonUnitDIE(true, place).getDwarfUnit() != &unit) return;
    }
  }

  std::string_view file_name(llvm::DWARFUnit& own_unit, uint64_t index) {
    // A split unit shares the line table of its skeleton.
    llvm::DWARFUnit* unit = own_unit.getLinkedUnit();
    if (unit == nullptr) return {};
    const auto [entry, is_new] = file_names_.try_emplace({unit, index});
    const auto* table = is_new ? unit->getContext().getLineTableForUnit(unit) : nullptr;
    if (table != nullptr) {
      table->getFileNameByIndex(index, entries_.text(unit->getUnitDIE(), DW_AT_comp_dir),
                                llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, entry->second);
    }
    return entry->second;
  }

  const DebugFunction& function_of(llvm::DWARFDie entry) {
    const auto [found, is_new] = functions_.try_emplace(entry.getDebugInfoEntry());
    DebugFunction& function = found->second;
    if (!is_new) return function;
    function.line = static_cast<int64_t>(
        DwarfEntries::number(entries_.holder_of(entry, DW_AT_decl_line), DW_AT_decl_line));
    if (const llvm::DWARFDie holder = entries_.holder_of(entry, DW_AT_decl_file))
      function.file = file_name(*holder.getDwarfUnit(), DwarfEntries::number(holder, DW_AT_decl_file));
    function.name = entries_.linkage_name_of(entry);
    if (!function.name.empty()) return function;
    function.name = entries_.name_of(entry);
    if (!is_local_to_gcc_unit(entry, function.name)) return function;
    if (const std::string_view coroutine = gcc_names_.coroutine_of(entry); !coroutine.empty()) {
      function.name = coroutine;
    } else {
      function.name = gcc_names_.name_of(entry);
      function.parameters = gcc_names_.parameters_of(entry);
    }
    return function;
  }

  [[nodiscard]] bool is_local_to_gcc_unit(llvm::DWARFDie function, std::string_view name) const {
    // An OpenMP region has its symbol for a name, and an external function without a linkage name is C.
    const llvm::DWARFDie root = function.getDwarfUnit()->getUnitDIE();
    return !name.empty() && !is_openmp_region(name) && !entries_.holder_of(function, DW_AT_external) &&
           isCPlusPlus(static_cast<SourceLanguage>(DwarfEntries::number(root, DW_AT_language))) &&
           entries_.text(root, DW_AT_producer).starts_with("GNU ");
  }

  DwarfFile file_;
  DwarfFile supplement_;
  std::string binary_path_;
  WatchedFile package_;
  DwarfEntries entries_;
  GccNames gcc_names_{entries_};
  CodeIndex index_;
  bool hides_folding_;
  absl::flat_hash_map<const llvm::DWARFUnit*, Contents> contents_;
  absl::node_hash_map<std::pair<const llvm::DWARFUnit*, uint64_t>, std::string> file_names_;
  absl::node_hash_map<const llvm::DWARFDebugInfoEntry*, DebugFunction> functions_;
};

}  // namespace

std::unique_ptr<DebugInfo> DebugInfo::open(int file, const std::string& path, const DebugFile& supplement,
                                           const std::string& binary_path) {
  std::string package = binary_path + ".dwp";
  if (access(package.c_str(), R_OK) != 0) package = path + ".dwp";
  DwarfFile mapped = map_dwarf(file, path, package);
  if (mapped.context == nullptr) return nullptr;
  return std::make_unique<LlvmDebugInfo>(
      std::move(mapped), supplement.file ? map_dwarf(supplement.file.get(), supplement.path) : DwarfFile(),
      binary_path, package);
}

}  // namespace nexus::collector
