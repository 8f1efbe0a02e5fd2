// Has the compiler check a PATH against one function, by building the code that reads its value.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/Sema/Sema.h>

#include <optional>
#include <string>
#include <vector>

#include "options/label_path.h"

namespace nexus::plugin {

// Where a path starts.
struct PathStart {
  const clang::ParmVarDecl* parameter = nullptr;  // null for *this
  std::vector<options::PathStep> steps;           // from there on
};

// It needs no types, so it also serves for a template. On failure `error` gets the cause.
std::optional<PathStart> find_start(clang::Sema& sema, const clang::FunctionDecl& function,
                                    std::string_view path, std::string& error);

struct PathReader {
  PathStart start;
  // void(void* start, void* call) puts the value to the call. `start` is `this`, or the address of the parameter.
  clang::FunctionDecl* function = nullptr;
  clang::QualType value_type;
  std::vector<const clang::RecordDecl*> records;  // whose members it uses
};

// `function` is a definition, and no template. `key` is the label's number. The reader gets the linker's name `symbol`.
// On failure `error` gets the cause.
std::optional<PathReader> make_reader(clang::Sema& sema, const clang::FunctionDecl& function,
                                      options::Input input, unsigned key, const std::string& symbol,
                                      std::string& error);

}  // namespace nexus::plugin
