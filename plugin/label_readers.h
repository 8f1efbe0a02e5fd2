// Has the code generator compile a small function for each label= and size=, which the pass then calls.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

#include <map>
#include <utility>

#include "point.h"
#include "source/annotation.h"
#include "source/selection.h"
#include "source/trial.h"

namespace nexus::plugin {

class LabelReaders {
 public:
  explicit LabelReaders(Globs globs) : globs_(std::move(globs)) {}

  // Marks the parameters of a labelled function, so that the pass can find them. It looks into namespaces too.
  void mark_parameters(const clang::Decl& declaration, const AnnotatedFunctions& annotated) const;
  // Once the file is parsed, and before the code generator ends.
  void generate(clang::CompilerInstance& compiler);

  // Gives `point` its readers, and removes the arguments that have none. Returns false if the function was overlooked.
  bool complete(const clang::FunctionDecl& function, Point& point) const;

 private:
  void generate_for(clang::CompilerInstance& compiler, const clang::FunctionDecl& function, Trial& trial);

  Globs globs_;
  std::map<std::pair<const clang::FunctionDecl*, Kind>, Point> points_;  // by canonical declaration
};

}  // namespace nexus::plugin
