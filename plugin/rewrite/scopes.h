// Turns the attributes and globs of one parsed source into edits of the copies.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Sema/Sema.h>

#include <set>
#include <string>
#include <tuple>

#include "rewrite/includes.h"
#include "source/annotation.h"
#include "source/selection.h"

namespace nexus::rewrite {

// What gets a scope: the file, the line, and a description.
using Listing = std::set<std::tuple<fs::path, unsigned, std::string>>;

void open_scopes(clang::Sema& sema, const plugin::Globs& globs, const IncludeFollower& files,
                 const Observed& observed, Listing& listing);

// GCC would warn about them.
void remove_attributes(const plugin::AnnotatedFunctions& functions, const IncludeFollower& files);

}  // namespace nexus::rewrite
