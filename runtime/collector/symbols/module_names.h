// Names the addresses of one binary from all that the machine has for it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "collector/symbols/debug_info.h"
#include "collector/symbols/debuginfod.h"
#include "collector/symbols/symbol_table.h"
#include "profile/profile.h"

namespace nexus::collector {

struct SourceLine {
  const profile::Function* function;  // lives as long as the symbolizer; equal functions are one object
  int64_t number;
};

// Keeps one object for each function, and demangles each name once.
class FunctionPool {
 public:
  // An empty `name` is made from the symbol.
  const profile::Function* get(std::string_view symbol, std::string_view file = {}, int64_t start_line = 0,
                               std::string_view name = {});

 private:
  using Key = std::tuple<std::string_view, std::string_view, int64_t, std::string_view>;
  std::deque<profile::Function> functions_;
  absl::flat_hash_map<Key, const profile::Function*> index_;
};

class ModuleNames {
 public:
  ModuleNames(const Binary& binary, FunctionPool& functions, Debuginfod& server);

  // The innermost inlined function first; never empty.
  std::vector<SourceLine> look_up(uint64_t address, bool reads_dwarf);
  // DWARF is mapped, so it must be left alone once one of its files has been overwritten.
  [[nodiscard]] bool may_read_dwarf() const;
  // Names the function around `address`. Returns false if it has a name already.
  bool suggest(uint64_t address, const std::string& symbol);
  // Whether a file has arrived that this object had to do without.
  [[nodiscard]] bool has_news() const;

 private:
  ModuleNames(const Binary& binary, FunctionPool& functions, Debuginfod& server, const DebugFile& separate);
  void open_dwarf(const DebugFile& separate);
  void ask_for(const std::string& build_id);
  std::vector<SourceLine> read_dwarf(uint64_t address, const std::optional<SymbolTable::Match>& symbol);
  const profile::Function* inlined_function(const DebugFrame& frame);
  const profile::Function* outermost_function(const DebugFrame& frame, const SymbolTable::Match& symbol);
  const profile::Function* marked_if_folded(const profile::Function* function,
                                            const SymbolTable::Match& symbol, bool reads_dwarf);
  const profile::Function* unnamed_function(uint64_t address);

  const Binary& binary_;
  FunctionPool& functions_;
  Debuginfod& server_;
  std::set<std::string> awaited_;  // build ids
  bool has_debug_file_;
  SymbolTable symbols_;
  std::unique_ptr<DebugInfo> dwarf_;
  std::vector<WatchedFile> mapped_;
  absl::flat_hash_map<uint64_t, std::string> suggestions_;  // by the start of the function
  absl::flat_hash_map<std::pair<const profile::Function*, uint64_t>, const profile::Function*> folded_;
};

}  // namespace nexus::collector
