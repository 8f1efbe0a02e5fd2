#include "collector/symbols/debug_info.h"

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>
#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>
#include <unistd.h>

#include <filesystem>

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
  auto object = llvm::object::ObjectFile::createELFObjectFile(*mapped.bytes, /*InitContent=*/true);
  if (!object) {
    llvm::consumeError(object.takeError());
    return mapped;
  }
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

class LlvmDebugInfo final : public DebugInfo {
 public:
  LlvmDebugInfo(DwarfFile file, DwarfFile supplement, std::string binary_path)
      : file_(std::move(file)),
        supplement_(std::move(supplement)),
        binary_path_(std::move(binary_path)),
        entries_(supplement_.context.get()) {}

  std::vector<DebugFrame> frames_at(uint64_t address) override {
    llvm::DWARFUnit* unit = file_.context->getCompileUnitForCodeAddress(address);
    if (unit == nullptr) return {};
    if (opened_units_.insert(unit).second) open_split_unit(*unit);
    llvm::SmallVector<llvm::DWARFDie, 8> chain;
    unit->getInlinedChainForAddress(address, chain);
    DebugFrame frame = line_at(*unit, address, false);
    if (chain.empty()) return {frame};
    std::vector<DebugFrame> frames;
    for (const llvm::DWARFDie entry : chain) {
      frames.push_back({&function_of(entry), frame.file, frame.line});
      if (entry.getTag() != DW_TAG_inlined_subroutine) break;
      frame.file = file_name(*entry.getDwarfUnit(), DwarfEntries::number(entry, DW_AT_call_file));
      frame.line = static_cast<int64_t>(DwarfEntries::number(entry, DW_AT_call_line));
    }
    return frames;
  }

  DebugFrame opening_of(uint64_t address) override {
    llvm::DWARFUnit* unit = file_.context->getCompileUnitForCodeAddress(address);
    return unit != nullptr ? line_at(*unit, address, true) : DebugFrame{};
  }

 private:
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

  // Several rows may share an address. The last is the innermost, and the first opens the function.
  DebugFrame line_at(llvm::DWARFUnit& unit, uint64_t address, bool takes_first_row) {
    const llvm::DWARFDebugLine::LineTable* table = file_.context->getLineTableForUnit(&unit);
    if (table == nullptr) return {};
    uint32_t row = table->lookupAddress({address, llvm::object::SectionedAddress::UndefSection});
    if (row >= table->Rows.size()) return {};
    while (takes_first_row && row > 0 && table->Rows[row - 1].Address.Address == address &&
           table->Rows[row - 1].EndSequence == 0) {
      --row;
    }
    return {nullptr, file_name(unit, table->Rows[row].File), table->Rows[row].Line};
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
  DwarfEntries entries_;
  GccNames gcc_names_{entries_};
  absl::flat_hash_set<const llvm::DWARFUnit*> opened_units_;
  absl::node_hash_map<std::pair<const llvm::DWARFUnit*, uint64_t>, std::string> file_names_;
  absl::node_hash_map<const llvm::DWARFDebugInfoEntry*, DebugFunction> functions_;
};

}  // namespace

std::unique_ptr<DebugInfo> DebugInfo::open(int file, const std::string& path, const DebugFile& supplement,
                                           const std::string& binary_path) {
  const std::string package = binary_path + ".dwp";
  DwarfFile mapped = map_dwarf(file, path, access(package.c_str(), R_OK) == 0 ? package : path + ".dwp");
  if (mapped.context == nullptr) return nullptr;
  return std::make_unique<LlvmDebugInfo>(
      std::move(mapped), supplement.file ? map_dwarf(supplement.file.get(), supplement.path) : DwarfFile(),
      binary_path);
}

}  // namespace nexus::collector
