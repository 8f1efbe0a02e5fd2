#pragma once

#include <clang/Tooling/CompilationDatabase.h>

#include <string>
#include <vector>

#include "rewrite/copies.h"
#include "rewrite/scopes.h"
#include "source/selection.h"

namespace nexus::rewrite {

struct Findings {
  Listing scopes;
  bool has_attributes = false;  // also on a mere declaration, where GCC would warn about them
};

// Parses `sources` with Clang, and collects what to write. Returns false if it has printed errors.
bool parse_sources(const clang::tooling::CompilationDatabase& commands,
                   const std::vector<std::string>& sources, const plugin::Globs& globs, Copies& copies,
                   Findings& findings);

// False if neither `source` nor anything that it includes can hold an attribute. It only preprocesses.
bool may_have_attributes(const clang::tooling::CompilationDatabase& commands, const std::string& source);

bool has_source_ending(const std::string& path);

// Where <nexus/nexus.h> is, beside this program.
std::string include_folder();

}  // namespace nexus::rewrite
