// Where a scope in the body falls short of the plugin's.
#pragma once

#include <clang/AST/Decl.h>

namespace nexus::rewrite {

// Why the definition `function` cannot open a scope in its text, or null.
const char* why_no_scope(const clang::FunctionDecl& function);

// What of the function runs outside such a scope, or null.
const char* part_outside_scope(const clang::FunctionDecl& function);

}  // namespace nexus::rewrite
