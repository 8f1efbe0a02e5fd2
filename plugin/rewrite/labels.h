// The source text that reads the values of label= and size=.
#pragma once

#include <clang/Sema/Sema.h>

#include <set>
#include <string>
#include <utility>

#include "point.h"
#include "source/selection.h"

namespace nexus::rewrite {

// Each is a function as it is written, by its canonical declaration, and a glob's path that would not compile there.
// All instances of a template share their text, so a path that fails in one of them is left out of all.
using IllFormedPaths = std::set<std::pair<const clang::FunctionDecl*, std::string>>;
IllFormedPaths find_ill_formed_paths(clang::Sema& sema, const plugin::Globs& globs);

// Statements on one line, which put the values of the point's inputs to `call`. It reports the inputs that cannot be
// read, and adds them to `unreadable`. All that are in there are removed from the point.
std::string reading_statements(clang::Sema& sema, const clang::FunctionDecl& function, plugin::Point& point,
                               const std::string& call, const IllFormedPaths& ill_formed,
                               std::set<std::string>& unreadable);

}  // namespace nexus::rewrite
