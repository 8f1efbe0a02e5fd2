#pragma once

#include <clang/Tooling/CompilationDatabase.h>

#include <string>
#include <vector>

#include "rewrite/copies.h"
#include "rewrite/scopes.h"
#include "source/selection.h"

namespace nexus::rewrite {

// Parses `sources` with Clang, and collects what to write. Returns false if it has printed errors.
bool parse_sources(const clang::tooling::CompilationDatabase& commands,
                   const std::vector<std::string>& sources, const plugin::Globs& globs, Copies& copies,
                   Listing& listing);

bool has_source_ending(const std::string& path);

// Where <nexus/nexus.h> is, beside this program.
std::string include_folder();

}  // namespace nexus::rewrite
