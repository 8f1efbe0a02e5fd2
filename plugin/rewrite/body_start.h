// Where a function's scope goes. Local labels and some pragmas must come first in their block.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>

#include <cstdint>

#include "rewrite/includes.h"

namespace nexus::rewrite {

struct BodyStart {
  enum class Kind : uint8_t {
    AfterBrace,
    BeforeStatement,  // after what must come first
    AroundBody,       // the body stays a block of its own
    Nowhere,
  };
  Kind kind;
  size_t statement = 0;  // the offset of the first one
};

// Both braces of `body` must be in a copy.
BodyStart find_body_start(const clang::FunctionDecl& function, const clang::CompoundStmt& body,
                          const IncludeFollower& files, const Observed& observed);

}  // namespace nexus::rewrite
