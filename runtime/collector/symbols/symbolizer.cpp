#include "collector/symbols/symbolizer.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Demangle/Demangle.h>

#include <cxxabi.h>

#include <cstdlib>
#include <deque>
#include <tuple>

#include "base/system_library.h"
#include "collector/symbols/perf_map.h"
#include "collector/symbols/symbol_table.h"

namespace nexus::collector {
namespace {

constexpr size_t kLookupsPerCheck = 32;

llvm::symbolize::LLVMSymbolizer::Options symbolizer_options() {
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.Demangle = false;
  options.UseSymbolTable = false;
  return options;
}

// LLVM 19 fails on generic lambdas.
std::string demangle_with_libstdcxx(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (text == nullptr) return symbol;
  std::string name = text.get();
  size_t parameters = name.rfind(')');
  for (int depth = 0; parameters != std::string::npos; --parameters) {
    depth += static_cast<int>(name[parameters] == ')') - static_cast<int>(name[parameters] == '(');
    if (depth == 0) break;
  }
  name = name.substr(0, parameters);
  return name.starts_with("auto ") ? name.substr(5) : name;
}

std::string_view known(std::string_view text) {
  return text == llvm::DILineInfo::BadString ? std::string_view() : text;
}

}  // namespace

struct Symbolizer::State {
  struct Module {
    SymbolTable symbols;
    std::string dwarf_path;  // empty if DWARF is not to be read
  };

  using FunctionKey = std::tuple<std::string_view, std::string_view, int64_t>;

  explicit State(uint32_t pid) : generated("/tmp/perf-" + std::to_string(pid) + ".map") {}

  const profile::Function* function(std::string_view symbol, std::string_view file, int64_t start_line) {
    if (const auto found = function_index.find({symbol, file, start_line}); found != function_index.end())
      return found->second;
    profile::Function& made =
        functions.emplace_back(profile::Function{{}, std::string(symbol), std::string(file), start_line});
    made.name = readable_name(made.system_name);
    function_index.emplace(FunctionKey{made.system_name, made.file, start_line}, &made);
    return &made;
  }

  Module& module_of(const Binary& binary) {
    std::unique_ptr<Module>& module = modules[&binary];
    if (module != nullptr) return *module;
    module = std::make_unique<Module>(Module{SymbolTable(binary), {}});
    // The system's debug files are compressed: unpacking libc's alone would triple the cost of a first call.
    if (!module->symbols.has_debug_info() || base::is_system_library(binary.path)) return *module;
    // A debug link and split DWARF are found from the real path. LLVM caches by path, so each is used once.
    const bool by_path = binary.is_still_at_path() && used_paths.emplace(binary.path, true).second;
    module->dwarf_path = by_path ? binary.path : base::path_of_descriptor(binary.file.get());
    return *module;
  }

  std::vector<SourceLine> look_up(const Binary& binary, uint64_t address) {
    // Symbols that were copied earlier still hold, but LLVM maps the file.
    if (found_unchanged != &binary || lines.size() % kLookupsPerCheck == 0)
      found_unchanged = binary.is_unchanged() ? &binary : nullptr;
    const bool is_readable = found_unchanged != nullptr;
    if (!is_readable && !modules.contains(&binary)) return {};
    const Module& module = module_of(binary);
    const std::string_view symbol = module.symbols.find(address);
    std::vector<SourceLine> found;
    if (is_readable && !module.dwarf_path.empty()) found = read_dwarf(module.dwarf_path, address, symbol);
    if (found.empty() && !symbol.empty()) found.push_back({function(symbol, {}, 0), 0});
    return found;
  }

  std::vector<SourceLine> read_dwarf(const std::string& path, uint64_t address, std::string_view symbol) {
    std::vector<SourceLine> lines;
    auto inlined = dwarf.symbolizeInlinedCode(path, {address, llvm::object::SectionedAddress::UndefSection});
    if (!inlined) {
      llvm::consumeError(inlined.takeError());
      return lines;
    }
    for (uint32_t i = 0; i < inlined->getNumberOfFrames(); ++i) {
      const llvm::DILineInfo& info = inlined->getFrame(i);
      const std::string_view own = known(info.FunctionName);
      // With -gline-tables-only, DWARF has the bare name, or none.
      const bool is_outermost = i + 1 == inlined->getNumberOfFrames();
      const bool is_poorer = own.empty() || (symbol.starts_with("_Z") && !own.starts_with("_Z"));
      const std::string_view name = is_outermost && is_poorer ? symbol : own;
      if (!name.empty()) lines.push_back({function(name, known(info.FileName), info.StartLine), info.Line});
    }
    return lines;
  }

  llvm::symbolize::LLVMSymbolizer dwarf{symbolizer_options()};
  PerfMap generated;
  const Binary* found_unchanged = nullptr;
  absl::flat_hash_map<const Binary*, std::unique_ptr<Module>> modules;
  absl::flat_hash_map<std::string, bool> used_paths;
  std::deque<profile::Function> functions;
  absl::flat_hash_map<FunctionKey, const profile::Function*> function_index;
  absl::node_hash_map<Frame, std::vector<SourceLine>> lines;
  std::vector<SourceLine> generated_lines;
};

Symbolizer::Symbolizer(uint32_t pid) : state_(std::make_unique<State>(pid)) {}
Symbolizer::~Symbolizer() = default;

const std::vector<SourceLine>& Symbolizer::lines_at(const Frame& frame) {
  if (frame.binary == nullptr) {
    const std::string_view name = state_->generated.find(frame.address);
    state_->generated_lines.clear();
    if (!name.empty()) state_->generated_lines.push_back({state_->function(name, {}, 0), 0});
    return state_->generated_lines;
  }
  const auto [entry, is_new] = state_->lines.try_emplace(frame);
  if (is_new) entry->second = state_->look_up(*frame.binary, frame.address);
  return entry->second;
}

void Symbolizer::refresh() {
  state_->generated.refresh();
  state_->found_unchanged = nullptr;
}

const profile::Function* Symbolizer::named(const std::string& name, const std::string& symbol) {
  return state_->function(symbol.empty() ? name : symbol, {}, 0);
}

size_t Symbolizer::lookups() const { return state_->lines.size(); }

std::string readable_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) {
    // What compilers append to the parts and copies of a C function. Generated code may have any name.
    for (const char* suffix : {".cold", ".part.", ".isra.", ".constprop.", ".llvm.", ".lto_priv."}) {
      const size_t at = symbol.find(suffix);
      if (at != std::string::npos && at == symbol.find_first_of(". ")) return symbol.substr(0, at);
    }
    return symbol;
  }
  const std::string whole = symbol.substr(0, symbol.find('.'));
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(whole.c_str())) return demangle_with_libstdcxx(whole);
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.isFunction()
                                                             ? demangler.getFunctionName(nullptr, nullptr)
                                                             : demangler.finishDemangle(nullptr, nullptr),
                                                         &std::free);
  return name != nullptr ? name.get() : symbol;
}

}  // namespace nexus::collector
