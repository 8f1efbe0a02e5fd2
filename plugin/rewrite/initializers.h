// What a constructor's initializers do to a parameter. They run before the scope that nexus-rewrite writes.
#pragma once

#include <clang/AST/DeclCXX.h>

namespace nexus::rewrite {

// What holds the parameter's first value as the body begins: the parameter, or the member that it has been moved to.
// Null if an initializer may have changed the value.
const clang::ValueDecl* holder_after_initializers(const clang::CXXConstructorDecl& constructor,
                                                  const clang::ParmVarDecl& parameter);

}  // namespace nexus::rewrite
