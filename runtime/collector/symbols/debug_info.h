// Source lines and inlined functions, from a binary's DWARF.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collector/symbols/debug_files.h"
#include "collector/symbols/range_index.h"

namespace nexus::collector {

struct DebugFunction {
  // The linkage name, or the bare name where there is none. If `parameters` is set, it is the qualified name.
  std::string name;
  std::string parameters;  // only of the C++ functions to which GCC gives no linkage name
  std::string_view file;
  int64_t line = 0;
};

// The views and pointers live as long as their DebugInfo.
struct DebugFrame {
  const DebugFunction* function;  // null for code that has lines and no function, such as assembly
  std::string_view file;
  int64_t line;
};

class DebugInfo {
 public:
  // Null if `file` cannot be read. It is mapped, so it must not be used once it has been overwritten.
  // Split DWARF is looked for around `binary_path`.
  static std::unique_ptr<DebugInfo> open(int file, const std::string& path, const DebugFile& supplement,
                                         const std::string& binary_path);
  virtual ~DebugInfo() = default;

  // The innermost inlined function first. What disagrees with `symbol`, the extent of the function at `address` by the
  // symbol table, is not believed.
  virtual std::vector<DebugFrame> frames_at(uint64_t address, const std::optional<CodeRange>& symbol) = 0;
  // The line at which the function that starts at `address` opens. The frame has no function.
  virtual DebugFrame opening_of(uint64_t address, const std::optional<CodeRange>& symbol) = 0;
  // The functions that have been folded into the one at `symbol`, if the linker keeps no symbols of such. It may be among them.
  virtual std::vector<const DebugFunction*> folded_into(CodeRange symbol) = 0;
};

}  // namespace nexus::collector
