#pragma once

#include <clang/AST/Decl.h>

#include "point.h"
#include "source/annotation.h"

namespace nexus::plugin {

// Why `function` cannot have a scope of this kind, or null if it can.
const char* obstacle(const clang::FunctionDecl& function, Kind kind);

// Reports attributes on such functions, and attributes that disagree. Both show only once the file is parsed.
void check_annotations(const AnnotatedFunctions& functions);

}  // namespace nexus::plugin
