#pragma once

#include <clang/AST/Decl.h>

#include <string>

namespace nexus::plugin {

// The source name without parameters, template arguments, ABI tags, and inline or unnamed namespaces.
// A lambda is "outer::lambda@LINE", and a second one on that line "outer::lambda@LINE.2".
std::string qualified_name(const clang::FunctionDecl& function);

// "parse.pb": the unqualified name, with words in place of what a shell or a file pattern would interpret.
std::string default_file(const clang::FunctionDecl& function);

// The end of the path of the file that defines a lambda, or a function that is local to its file or its module. Empty
// for any other function.
std::string source_of_local(const clang::FunctionDecl& function);

}  // namespace nexus::plugin
