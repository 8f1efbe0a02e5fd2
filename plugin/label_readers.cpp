#include "label_readers.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>

#include "ir/labels.h"
#include "source/labelled_functions.h"

namespace nexus::plugin {
namespace {

void mark(const clang::FunctionDecl& function) {
  for (const auto& [index, parameter] : llvm::enumerate(function.parameters())) {
    const std::string text = kParameterMark.str() + std::to_string(index);
    const auto is_mark = [&](const clang::AnnotateAttr* attribute) {
      return attribute->getAnnotation() == text;
    };
    if (llvm::none_of(parameter->specific_attrs<clang::AnnotateAttr>(), is_mark))
      parameter->addAttr(clang::AnnotateAttr::CreateImplicit(function.getASTContext(), text, nullptr, 0));
  }
}

}  // namespace

void LabelReaders::mark_parameters(const clang::Decl& declaration,
                                   const AnnotatedFunctions& annotated) const {
  if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::ExportDecl>(declaration)) {
    for (const clang::Decl* inner : llvm::cast<clang::DeclContext>(declaration).noload_decls())
      mark_parameters(*inner, annotated);
  }
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  if (function == nullptr || !function->doesThisDeclarationHaveABody() || function->isDependentContext())
    return;
  if (annotated.has_labels(*function) || !labelled_points(*function, globs_).empty()) mark(*function);
}

void LabelReaders::generate_for(clang::CompilerInstance& compiler, const clang::FunctionDecl& function,
                                Trial& trial) {
  for (Point& point : labelled_points(function, globs_)) {
    const std::string prefix = kReaderPrefix.str() + std::to_string(points_.size()) + ".";
    const auto [entry, is_new] = points_.try_emplace({function.getCanonicalDecl(), point.kind});
    if (!is_new) continue;
    for (const PathReader& reader : make_readers(compiler.getSema(), function, point, prefix, trial)) {
      const clang::ParmVarDecl* parameter = reader.start.parameter;
      point.readers.push_back(
          {reader.function->getName().str(),
           parameter != nullptr ? std::optional(parameter->getFunctionScopeIndex()) : std::nullopt});
      mark(function);
      compiler.getASTConsumer().HandleTopLevelDecl(clang::DeclGroupRef(reader.function));
    }
    entry->second = std::move(point);
  }
}

void LabelReaders::generate(clang::CompilerInstance& compiler) {
  clang::Sema& sema = compiler.getSema();
  // A precompiled header has no code yet.
  if (sema.TUKind == clang::TU_Prefix) return check_labels(sema);
  Trial trial(sema);
  // A reader may be the first to use a template, whose instance may have labels in turn.
  for (size_t known = 0;; known = points_.size()) {
    for_each_definition_if_labelled(
        sema, globs_, [&](const clang::FunctionDecl& function) { generate_for(compiler, function, trial); });
    if (points_.size() == known) return;
    instantiate_what_is_used(sema);
  }
}

bool LabelReaders::complete(const clang::FunctionDecl& function, Point& point) const {
  if (!has_inputs(point.arguments)) return true;
  const auto found = points_.find({function.getCanonicalDecl(), point.kind});
  if (found != points_.end()) {
    point = found->second;
    return true;
  }
  std::erase_if(point.arguments,
                [](const std::string& argument) { return bool{options::input_of(argument)}; });
  return false;
}

}  // namespace nexus::plugin
