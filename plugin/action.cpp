// What Clang runs when it loads the plugin.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

#include "arguments.h"
#include "empty_destructors.h"
#include "label_readers.h"
#include "passes.h"
#include "source/checks.h"
#include "source/diagnostics.h"
#include "source/labelled_functions.h"

namespace nexus::plugin {
namespace {

// Checks the attributes, and leaves the code alone.
class Checker : public clang::ASTConsumer {
 public:
  explicit Checker(clang::CompilerInstance& compiler)
      : compiler_(compiler), annotated_(compiler.getASTContext()) {}

  void HandleTranslationUnit(clang::ASTContext& /*context*/) override {
    annotated_.finish();
    check_annotations(annotated_);
    if (compiler_.hasSema() && !compiler_.getDiagnostics().hasUncompilableErrorOccurred()) handle_labels();
  }

 protected:
  virtual void handle_labels() { check_labels(compiler_.getSema()); }

  clang::CompilerInstance& compiler_;
  AnnotatedFunctions annotated_;
};

// Sees each declaration before the code generator does, and prepares that for the passes.
class Preparer : public Checker {
 public:
  Preparer(clang::CompilerInstance& compiler, Arguments arguments)
      : Checker(compiler),
        arguments_(std::move(arguments)),
        destructors_(arguments_.globs),
        readers_(std::make_shared<LabelReaders>(arguments_.globs)) {
    compiler.getCodeGenOpts().setFramePointer(clang::CodeGenOptions::FramePointerKind::All);
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    // The pass tells a coroutine's variables from its temporaries by this metadata.
    if (has_coroutines()) compiler_.getCodeGenOpts().EmitDeclMetadata = true;
    for (const clang::Decl* declaration : group) {
      destructors_.keep(*declaration);
      readers_->mark_parameters(*declaration, annotated_);
    }
    return true;
  }
  void HandleInlineFunctionDefinition(clang::FunctionDecl* function) override {
    destructors_.keep(*function);
  }
  clang::ASTMutationListener* GetASTMutationListener() override { return &destructors_; }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    Checker::HandleTranslationUnit(context);
    const bool has_precompiled_parts = context.getExternalSource() != nullptr;
    if (annotated_.list().empty() && !arguments_.globs.can_select() && !has_precompiled_parts &&
        !arguments_.count && !has_coroutines())
      return;

    if (has_precompiled_parts && compiler_.getPreprocessor().isMacroDefined("NEXUS_DETAIL_WITHOUT_PLUGIN")) {
      report_warning(compiler_.getDiagnostics(), {},
                     "<nexus/nexus.h> was precompiled without the Nexus plugin, so NEXUS_PROFILE and "
                     "NEXUS_TRACE do nothing; precompile it with the plugin");
    }
    clang::CodeGenOptions& codegen = compiler_.getCodeGenOpts();
    // The pass finds each function's declaration through this metadata, wherever it came from.
    codegen.EmitDeclMetadata = true;
    codegen.ClearASTBeforeBackend = false;
    add_passes(codegen, arguments_, readers_, compiler_.getDiagnostics());
  }

 protected:
  void handle_labels() override { readers_->generate(compiler_); }

 private:
  [[nodiscard]] bool has_coroutines() const {
    return compiler_.hasSema() && compiler_.getSema().StdCoroutineTraitsCache != nullptr;
  }

  Arguments arguments_;
  EmptyDestructors destructors_;
  std::shared_ptr<LabelReaders> readers_;
};

class Action : public clang::PluginASTAction {
 public:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance& compiler,
                 const std::vector<std::string>& arguments) override {
    for (const std::string& argument : arguments) {
      if (base::Message error; !arguments_.read(argument, error)) {
        report_error(compiler.getDiagnostics(), {}, "-fplugin-arg-nexus-" + argument + ": " + error.c_str());
      }
    }
    if (base::Message error; !arguments_.globs.check_options(error))
      report_error(compiler.getDiagnostics(), {},
                   llvm::Twine("-fplugin-arg-nexus-options: ") + error.c_str());
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    const clang::LangOptions& language = compiler.getLangOpts();
    const bool is_for_accelerator =
        language.CUDAIsDevice || language.OpenMPIsTargetDevice || language.SYCLIsDevice;
    if (arguments_.disable || is_for_accelerator) return std::make_unique<Checker>(compiler);
    return std::make_unique<Preparer>(compiler, arguments_);
  }

 private:
  Arguments arguments_;
};

const clang::FrontendPluginRegistry::Add<Action> kAction("nexus", "Profiles and traces functions");

}  // namespace
}  // namespace nexus::plugin
