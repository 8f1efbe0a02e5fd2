// The source text that reads the values of label= and size=.
#pragma once

#include <clang/Sema/Sema.h>

#include <string>

#include "point.h"

namespace nexus::rewrite {

// Statements on one line, which put the values of the point's inputs to `call`. It reports the inputs that cannot be
// read, and removes them from the point.
std::string reading_statements(clang::Sema& sema, const clang::FunctionDecl& function, plugin::Point& point,
                               const std::string& call);

}  // namespace nexus::rewrite
