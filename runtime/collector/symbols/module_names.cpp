#include "collector/symbols/module_names.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/system_library.h"
#include "base/text.h"
#include "collector/symbols/demangle.h"
#include "profile/origin.h"
#include "profile/unnamed.h"

namespace nexus::collector {
namespace {

// A function's first line means nothing beside another file, such as one that its body includes.
int64_t start_line_in(std::string_view file, std::string_view own_file, int64_t start_line) {
  return base::file_name(file) == base::file_name(own_file) ? start_line : 0;
}

// Two functions that the linker has folded look like two names of one. These are the names that compilers and
// C libraries add as aliases.
bool is_alias(std::string_view symbol, std::string_view name, std::string_view other) {
  if (symbol.starts_with("_Z") || symbol.starts_with("_R"))
    return name == other || (name.find("::~") != name.npos && other.find("::~") != other.npos);
  return symbol.starts_with('_') || name.find(other) != name.npos || other.find(name) != other.npos;
}

DebugFile find_debug_file(const Binary& binary, const Debuginfod& server) {
  DebugFile local = find_separate_debug_file(binary);
  // A local file may hold symbols only.
  DebugFile fetched = open_debug_file(server.arrived(binary.build_id));
  return fetched.file ? std::move(fetched) : std::move(local);
}

}  // namespace

const profile::Function* FunctionPool::get(std::string_view symbol, std::string_view file, int64_t start_line,
                                           std::string_view name) {
  if (const auto found = index_.find({symbol, file, start_line, name}); found != index_.end())
    return found->second;
  const profile::Function& made = functions_.emplace_back(
      profile::Function{name.empty() ? readable_name(symbol, start_line) : std::string(name),
                        std::string(symbol), std::string(file), start_line});
  index_.emplace(Key{made.system_name, made.file, start_line, name.empty() ? std::string_view() : made.name},
                 &made);
  return &made;
}

ModuleNames::ModuleNames(const Binary& binary, FunctionPool& functions, Debuginfod& server)
    : ModuleNames(binary, functions, server, find_debug_file(binary, server)) {}

// The symbols are copied and DWARF is mapped, so the debug file need not keep a descriptor.
ModuleNames::ModuleNames(const Binary& binary, FunctionPool& functions, Debuginfod& server,
                         const DebugFile& separate)
    : binary_(binary),
      functions_(functions),
      server_(server),
      has_debug_file_(separate.file),
      symbols_(binary, separate.file ? separate.file.get() : unpack_mini_debug_info(binary).get()) {
  // The system's debug files are compressed: unpacking libc's alone would triple the cost of a first call.
  // The runtime's lines tell a user nothing, and its rare ones would add stacks to a profile for hours.
  if (!base::is_system_library(binary.path) && !profile::is_nexus_runtime(binary.path)) open_dwarf(separate);
}

void ModuleNames::open_dwarf(const DebugFile& separate) {
  const bool is_separate = !has_dwarf(binary_.file.get());
  const int file = is_separate ? separate.file.get() : binary_.file.get();
  if (is_separate && !has_dwarf(file)) return ask_for(binary_.build_id);
  const std::string& path = is_separate ? separate.path : binary_.path;
  DebugFile supplement;
  if (const SupplementLink link = supplement_link_of(file); !link.path.empty()) {
    supplement = find_supplement(link, path);
    if (!supplement.file) supplement = open_debug_file(server_.arrived(link.build_id));
    if (!supplement.file) ask_for(link.build_id);
  }
  dwarf_ = DebugInfo::open(file, path, supplement, binary_.path);
  mapped_ = {separate.watch, supplement.watch};
}

bool ModuleNames::may_read_dwarf() const {
  return binary_.is_unchanged() && std::ranges::none_of(mapped_, &WatchedFile::is_overwritten);
}

std::vector<SourceLine> ModuleNames::look_up(uint64_t address, bool reads_dwarf) {
  const std::optional<SymbolTable::Match> symbol = symbols_.find(address);
  std::vector<SourceLine> lines;
  reads_dwarf &= dwarf_ != nullptr;
  if (reads_dwarf) lines = read_dwarf(address, symbol);
  if (lines.empty())
    lines.push_back({symbol ? functions_.get(symbol->name, symbol->file) : unnamed_function(address), 0});
  if (symbol) lines.back().function = marked_if_folded(lines.back().function, *symbol, reads_dwarf);
  return lines;
}

std::vector<SourceLine> ModuleNames::read_dwarf(uint64_t address,
                                                const std::optional<SymbolTable::Match>& symbol) {
  std::vector<DebugFrame> frames = dwarf_->frames_at(address, symbol ? symbol->extent : std::nullopt);
  std::vector<SourceLine> lines;
  for (DebugFrame& frame : frames) {
    const bool is_outermost = &frame == &frames.back();
    // Clang inlines the body of an OpenMP region into a wrapper, and the two are one function to the user.
    if (!is_outermost && is_openmp_region(frame.function->name) &&
        is_openmp_region((&frame)[1].function->name)) {
      (&frame)[1] = {(&frame)[1].function, frame.file, frame.line};
      continue;
    }
    const profile::Function* function =
        is_outermost && symbol ? outermost_function(frame, *symbol) : inlined_function(frame);
    if (function == nullptr && is_outermost) function = unnamed_function(address);
    if (function != nullptr) lines.push_back({function, frame.line});
  }
  return lines;
}

const profile::Function* ModuleNames::inlined_function(const DebugFrame& frame) {
  if (frame.function == nullptr || frame.function->name.empty()) return nullptr;
  const DebugFunction& own = *frame.function;
  const int64_t start_line = start_line_in(frame.file, own.file, own.line);
  if (own.parameters.empty())
    return functions_.get(without_coroutine_frame(own.name), frame.file, start_line);
  return functions_.get(own.name + own.parameters, frame.file, start_line, own.name);
}

const profile::Function* ModuleNames::outermost_function(const DebugFrame& frame,
                                                         const SymbolTable::Match& symbol) {
  const DebugFunction none;
  const DebugFunction& own = frame.function != nullptr ? *frame.function : none;
  // With -gline-tables-only or -g1, DWARF has the bare name or none.
  const bool is_mangled = symbol.name.starts_with("_Z");
  bool symbol_is_better = own.name.empty() || (is_mangled && !own.name.starts_with("_Z"));
  if (!own.parameters.empty() && is_mangled) {
    // The symbol is exact, but GCC numbers lambdas in a way of its own, and inlined copies have no symbol.
    const std::string& name = functions_.get(symbol.name)->name;
    const bool has_lambda = name.find("'lambda") != std::string::npos;
    symbol_is_better = name != own.name && !(has_lambda && own.name.find("::") != std::string::npos);
  }
  if (!symbol_is_better && own.line != 0) return inlined_function(frame);
  const DebugFrame opening = own.line != 0 ? DebugFrame{nullptr, own.file, own.line}
                                           : dwarf_->opening_of(symbol.start, symbol.extent);
  return functions_.get(without_coroutine_frame(symbol_is_better ? symbol.name : own.name), frame.file,
                        start_line_in(frame.file, opening.file, opening.line),
                        symbol_is_better || own.parameters.empty() ? std::string_view() : own.name);
}

// Nothing tells which of the folded functions was called, so the name says that there are several.
const profile::Function* ModuleNames::marked_if_folded(const profile::Function* function,
                                                       const SymbolTable::Match& symbol, bool reads_dwarf) {
  const auto [entry, is_new] = folded_.try_emplace({function, symbol.start}, function);
  if (!is_new) return entry->second;
  std::vector<std::string_view> symbols = symbol.others;
  if (reads_dwarf && symbol.extent) {
    for (const DebugFunction* other : dwarf_->folded_into(*symbol.extent)) {
      if (other->file != function->file || other->line != function->start_line)
        symbols.push_back(other->name);
    }
  }
  if (symbols.empty()) return function;
  symbols.push_back(symbol.name);
  // The C libraries of the system are full of aliases, and are not folded.
  if (base::is_system_library(binary_.path))
    std::erase_if(symbols, [](std::string_view name) { return !name.starts_with("_Z"); });
  const std::string own =
      function->system_name.starts_with('_') ? function->name : readable_name(symbol.name);
  std::set<std::string> others;
  for (const std::string_view other : symbols) {
    if (std::string name = readable_name(other); !is_alias(other, own, name)) others.insert(std::move(name));
  }
  if (others.empty()) return function;
  const std::string more = others.size() > 1 ? absl::StrCat(" and ", others.size() - 1, " more") : "";
  return entry->second =
             functions_.get(function->system_name, function->file, function->start_line,
                            absl::StrCat(function->name, " [same code as ", *others.begin(), more, "]"));
}

const profile::Function* ModuleNames::unnamed_function(uint64_t address) {
  if (!has_debug_file_) ask_for(binary_.build_id);
  const uint64_t start = symbols_.start_of_unnamed(address);
  if (const auto found = suggestions_.find(start); found != suggestions_.end())
    return functions_.get(found->second);
  return functions_.get({}, {}, 0,
                        absl::StrCat(std::string(base::file_name(binary_.path)),
                                     std::string(profile::kBeforeOffset), absl::Hex(start)));
}

bool ModuleNames::suggest(uint64_t address, const std::string& symbol) {
  return !symbols_.find(address) &&
         suggestions_.try_emplace(symbols_.start_of_unnamed(address), symbol).second;
}

void ModuleNames::ask_for(const std::string& build_id) {
  if (server_.arrived(build_id).empty() && awaited_.insert(build_id).second) server_.ask_for(build_id);
}

bool ModuleNames::has_news() const {
  return std::ranges::any_of(awaited_, [&](const std::string& id) { return !server_.arrived(id).empty(); });
}

}  // namespace nexus::collector
