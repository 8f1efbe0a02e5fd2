#include "source/labelled_functions.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>

#include "source/annotation.h"
#include "source/diagnostics.h"
#include "source/names.h"

namespace nexus::plugin {
namespace {

clang::IdentifierInfo* name_of_note(clang::Sema& sema) {
  return &sema.getASTContext().Idents.get("__nexus_has_labels");
}

// C finds a precompiled name through its identifier, and C++ through the translation unit.
bool has_labelled_attribute(clang::Sema& sema) {
  return sema.IdResolver.begin(name_of_note(sema)) != sema.IdResolver.end() ||
         (sema.getLangOpts().CPlusPlus &&
          !sema.getASTContext().getTranslationUnitDecl()->lookup(name_of_note(sema)).empty());
}

// Local classes and lambdas are among the declarations of their function, so no statement needs a visit.
class DefinitionFinder {
 public:
  void search(const clang::Decl* declaration) {
    if (const auto* befriended = llvm::dyn_cast<clang::FriendDecl>(declaration))
      declaration = befriended->getFriendDecl();
    if (declaration == nullptr || declaration->isInvalidDecl()) return;
    if (const auto* pattern = llvm::dyn_cast<clang::FunctionTemplateDecl>(declaration))
      return search_instances(*pattern);
    if (const auto* pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(declaration))
      return search_instances(*pattern);
    const auto* inner = llvm::dyn_cast<clang::DeclContext>(declaration);
    if (inner == nullptr || !seen_.insert(declaration).second) return;
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
      if (!function->doesThisDeclarationHaveABody()) return;
      found.push_back(function);
    }
    for (const clang::Decl* member : inner->decls()) search(member);
  }

  std::vector<const clang::FunctionDecl*> found;

 private:
  template <class Template>
  void search_instances(const Template& pattern) {
    search(pattern.getTemplatedDecl());
    if (!seen_.insert(pattern.getCanonicalDecl()).second) return;
    // Loading a precompiled declaration may add to the template's own list.
    for (const clang::Decl* instance : llvm::to_vector(pattern.specializations())) {
      for (const clang::Decl* declaration : instance->redecls()) search(declaration);
    }
  }

  llvm::DenseSet<const clang::Decl*> seen_;
};

}  // namespace

void note_labelled_attribute(clang::Sema& sema, clang::SourceLocation where) {
  if (has_labelled_attribute(sema)) return;
  clang::ASTContext& context = sema.getASTContext();
  auto* note =
      clang::TypedefDecl::Create(context, context.getTranslationUnitDecl(), where, where, name_of_note(sema),
                                 context.getTrivialTypeSourceInfo(context.IntTy));
  note->setImplicit();
  context.getTranslationUnitDecl()->addDecl(note);
  if (!sema.getLangOpts().CPlusPlus) sema.IdResolver.AddDecl(note);
}

std::vector<Point> labelled_points(const clang::FunctionDecl& function, const Globs& globs) {
  // Globs are slow to match, and pass over most of the functions of a file.
  const bool asks_globs = has_inputs(globs.profile_arguments) && reason_to_leave_out(function) == nullptr;
  std::vector<Point> points;
  for (const Kind kind : kKinds) {
    std::optional<Point> point = decide(function, kind, asks_globs ? globs : Globs{}).point;
    if (point && has_inputs(point->arguments)) points.push_back(std::move(*point));
  }
  return points;
}

void for_each_definition_if_labelled(clang::Sema& sema, const Globs& globs,
                                     llvm::function_ref<void(const clang::FunctionDecl&)> visit) {
  if (!has_inputs(globs.profile_arguments) && !has_labelled_attribute(sema)) return;
  DefinitionFinder finder;
  finder.search(sema.getASTContext().getTranslationUnitDecl());
  for (const clang::FunctionDecl* function : finder.found) visit(*function);
}

void report_wrong_path(const clang::FunctionDecl& function, const Point& point, const std::string& argument,
                       const std::string& cause, bool has_start) {
  clang::DiagnosticsEngine& diagnostics = function.getASTContext().getDiagnostics();
  if (point.from_glob) {
    if (has_start && point.is_named_exactly)
      report_warning(diagnostics, function.getLocation(),
                     "'" + point.name + "' gets no " + argument + ": " + cause);
    return;
  }
  report_error(diagnostics, annotations_of(function, point.kind).front().range.getBegin(),
               llvm::Twine("nexus::") + name_of(point.kind) + ": " + argument + ": " + cause);
  if (function.getPointOfInstantiation().isValid())
    report(diagnostics, clang::DiagnosticsEngine::Note, function.getPointOfInstantiation(),
           "in the instance that is used here");
}

std::vector<PathReader> make_readers(clang::Sema& sema, const clang::FunctionDecl& function, Point& point,
                                     const std::string& prefix, Trial& trial) {
  std::vector<PathReader> readers;
  unsigned key = 0;
  for (auto argument = point.arguments.begin(); argument != point.arguments.end();) {
    const options::Input input = options::input_of(*argument);
    std::string error;
    const bool has_start = input && find_start(sema, function, input.path, error).has_value();
    const auto add_reader = [&] {
      if (auto reader =
              make_reader(sema, function, input, key, prefix + std::to_string(readers.size()), error)) {
        readers.push_back(std::move(*reader));
        key += input.kind == options::Input::Kind::Label ? 1 : 0;
      }
    };
    if (has_start && !function.isDependentContext()) {
      // An attribute's author gets the compiler's own error.
      if (!point.from_glob) add_reader();
      if (point.from_glob && !trial.run_if_well_formed(add_reader)) error = kIllFormedPath;
    }
    if (error.empty()) {
      ++argument;
      continue;
    }
    // What a template lacks has been said of the template itself.
    if (std::string ignored; has_start || &written_form(function) == &function ||
                             find_start(sema, written_form(function), input.path, ignored))
      report_wrong_path(function, point, *argument, error, has_start);
    argument = point.arguments.erase(argument);
  }
  return readers;
}

void check_labels(clang::Sema& sema) {
  Trial trial(sema);
  for_each_definition_if_labelled(sema, {}, [&](const clang::FunctionDecl& function) {
    for (Point& point : labelled_points(function, {})) make_readers(sema, function, point, "unused", trial);
  });
}

}  // namespace nexus::plugin
