// What Clang runs when it loads the plugin.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>

#include <optional>

#include "arguments.h"
#include "passes.h"
#include "source/checks.h"
#include "source/diagnostics.h"

namespace nexus::plugin {
namespace {

// Sees each declaration before the code generator does.
class Consumer : public clang::ASTConsumer {
 public:
  Consumer(clang::CompilerInstance& compiler, Arguments arguments)
      : compiler_(compiler), arguments_(std::move(arguments)) {
    const clang::LangOptions& language = compiler.getLangOpts();
    if (language.CUDAIsDevice || language.OpenMPIsTargetDevice || language.SYCLIsDevice)
      arguments_.disable = true;
    if (!arguments_.disable)
      compiler.getCodeGenOpts().setFramePointer(clang::CodeGenOptions::FramePointerKind::All);
  }

  void Initialize(clang::ASTContext& context) override { annotated_.emplace(context); }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) keep_destructors_apart(*declaration);
    return true;
  }
  void HandleInlineFunctionDefinition(clang::FunctionDecl* function) override {
    keep_destructors_apart(*function);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!annotated_) return;
    check_annotations(*annotated_);
    const bool has_precompiled_parts = context.getExternalSource() != nullptr;
    const bool may_have_work =
        !annotated_->list().empty() || arguments_.globs.can_select() || has_precompiled_parts;
    if (arguments_.disable || !may_have_work) return;

    if (has_precompiled_parts && compiler_.getPreprocessor().isMacroDefined("NEXUS_DETAIL_WITHOUT_PLUGIN")) {
      report_warning(compiler_.getDiagnostics(), {},
                     "<nexus/nexus.h> was precompiled without the Nexus plugin, so NEXUS_PROFILE and "
                     "NEXUS_TRACE do nothing; precompile it with the plugin");
    }
    clang::CodeGenOptions& codegen = compiler_.getCodeGenOpts();
    // The pass finds each function's declaration through this metadata, wherever it came from.
    codegen.EmitDeclMetadata = true;
    codegen.ClearASTBeforeBackend = false;
    add_passes(codegen, arguments_, compiler_.getDiagnostics());
  }

 private:
  // Clang replaces a destructor that has an empty body by its base's. One empty statement prevents that.
  void keep_destructors_apart(clang::Decl& declaration) const {
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::ExportDecl>(declaration)) {
      for (clang::Decl* inner : llvm::cast<clang::DeclContext>(declaration).noload_decls()) {
        keep_destructors_apart(*inner);
      }
    }
    auto* destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&declaration);
    if (destructor == nullptr || arguments_.disable || !destructor->doesThisDeclarationHaveABody() ||
        !destructor->hasTrivialBody() || llvm::none_of(kKinds, [&](Kind kind) {
          return decide(*destructor, kind, arguments_.globs).point.has_value();
        })) {
      return;
    }
    const clang::ASTContext& context = destructor->getASTContext();
    const clang::SourceRange braces = destructor->getBody()->getSourceRange();
    destructor->setBody(clang::CompoundStmt::Create(context, {new (context) clang::NullStmt(braces.getEnd())},
                                                    {}, braces.getBegin(), braces.getEnd()));
  }

  clang::CompilerInstance& compiler_;
  Arguments arguments_;
  std::optional<AnnotatedFunctions> annotated_;
};

class Action : public clang::PluginASTAction {
 public:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance& compiler,
                 const std::vector<std::string>& arguments) override {
    for (const std::string& argument : arguments) {
      if (options::Message error; !arguments_.read(argument, error)) {
        report_error(compiler.getDiagnostics(), {}, "-fplugin-arg-nexus-" + argument + ": " + error.c_str());
      }
    }
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<Consumer>(compiler, arguments_);
  }

 private:
  Arguments arguments_;
};

const clang::FrontendPluginRegistry::Add<Action> kAction("nexus", "Profiles and traces functions");

}  // namespace
}  // namespace nexus::plugin
