#include "rewrite/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Option/ArgList.h>

#include "compat.h"
#include "options/source_endings.h"
#include "source/checks.h"
#include "source/labelled_functions.h"

namespace nexus::rewrite {
namespace {

namespace driver = plugin::compat::driver;

struct Job {
  const plugin::Globs& globs;
  Copies& copies;
  Findings& findings;
};

class Consumer : public clang::ASTConsumer {
 public:
  Consumer(clang::CompilerInstance& compiler, const Job& job)
      : job_(job),
        compiler_(compiler),
        preprocessor_(compiler.getPreprocessor()),
        annotated_(compiler.getASTContext()) {
    preprocessor_.addPPCallbacks(std::make_unique<Observer>(preprocessor_, observed_));
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    annotated_.finish();
    plugin::check_annotations(annotated_);
    if (!context.getDiagnostics().hasErrorOccurred()) plugin::check_labels(compiler_.getSema());
    if (context.getDiagnostics().hasErrorOccurred()) return;
    const IncludeFollower files(preprocessor_, observed_, job_.copies);
    open_scopes(compiler_.getSema(), job_.globs, files, observed_, job_.findings.scopes);
    job_.findings.has_attributes |= !annotated_.list().empty();
    remove_attributes(annotated_, files);
  }

 private:
  Job job_;
  clang::CompilerInstance& compiler_;
  clang::Preprocessor& preprocessor_;
  plugin::AnnotatedFunctions annotated_;
  Observed observed_;
};

class Action : public clang::ASTFrontendAction {
 public:
  explicit Action(const Job& job) : job_(job) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<Consumer>(compiler, job_);
  }

 private:
  Job job_;
};

// Every spelling of an attribute has the word "nexus" in it, or in the header that defines its macro.
class WordSearch : public clang::PreprocessOnlyAction {
 public:
  explicit WordSearch(bool& is_absent) : is_absent_(is_absent) {}

  void EndSourceFileAction() override {
    const clang::CompilerInstance& compiler = getCompilerInstance();
    const auto has_word = [](llvm::StringRef text) { return text.contains("nexus"); };
    const clang::SourceManager& sources = compiler.getSourceManager();
    // After a fatal error no further header is read.
    is_absent_ = !compiler.getDiagnostics().hasFatalErrorOccurred() &&
                 !has_word(compiler.getPreprocessor().getPredefines()) &&
                 std::none_of(sources.fileinfo_begin(), sources.fileinfo_end(), [&](const auto& file) {
                   return has_word(file.second->getBufferDataIfLoaded().value_or(""));
                 });
  }

 private:
  bool& is_absent_;
};

template <typename Made, typename Argument>
class Factory : public clang::tooling::FrontendActionFactory {
 public:
  explicit Factory(Argument& argument) : argument_(argument) {}
  std::unique_ptr<clang::FrontendAction> create() override { return std::make_unique<Made>(argument_); }

 private:
  Argument& argument_;
};

// The commands are meant for GCC, which has options that Clang refuses.
clang::tooling::CommandLineArguments adapt_to_clang(const clang::tooling::CommandLineArguments& command,
                                                    llvm::StringRef /*file*/) {
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  std::vector<const char*> words;
  for (const std::string& word : llvm::drop_begin(command)) words.push_back(word.c_str());
  const llvm::opt::InputArgList options = driver::getDriverOptTable().ParseArgs(
      words, missing_index, missing_count, llvm::opt::Visibility(driver::ClangOption));

  clang::tooling::CommandLineArguments adapted = {command.front(), "-resource-dir=" NEXUS_CLANG_RESOURCES,
                                                  "-Wno-everything"};
  for (const llvm::opt::Arg* option : options) {
    const llvm::opt::Option& kind = option->getOption();
    const llvm::StringRef spelling = option->getSpelling();
    const bool is_warning =
        (spelling.starts_with("-W") && spelling != "-Wp,") || spelling.contains("-pedantic");
    const bool is_for_code = spelling.starts_with("-flto") || spelling.starts_with("-fplugin") ||
                             spelling.starts_with("-fprofile") || spelling == "-mtune=";
    if (kind.getKind() == llvm::opt::Option::UnknownClass || kind.hasFlag(driver::Unsupported) ||
        is_warning || is_for_code)
      continue;
    llvm::opt::ArgStringList rendered;
    option->render(options, rendered);
    adapted.insert(adapted.end(), rendered.begin(), rendered.end());
  }
  adapted.insert(adapted.end(), {"-idirafter", include_folder()});
  return adapted;
}

// A tool for each source: one for all would print its progress, and mix up the relative paths of different folders.
bool run_on(const std::string& source, const clang::tooling::CompilationDatabase& commands,
            clang::tooling::ToolAction& action, clang::DiagnosticConsumer* diagnostics) {
  clang::tooling::ClangTool tool(commands, source);
  tool.appendArgumentsAdjuster(adapt_to_clang);
  tool.setPrintErrorMessage(false);
  tool.setDiagnosticConsumer(diagnostics);
  return tool.run(&action) == 0;
}

}  // namespace

bool has_source_ending(const std::string& path) {
  return options::has_c_ending(path) || options::has_cxx_ending(path);
}

std::string include_folder() { return real_path("/proc/self/exe").parent_path().parent_path() / "include"; }

bool parse_sources(const clang::tooling::CompilationDatabase& commands,
                   const std::vector<std::string>& sources, const plugin::Globs& globs, Copies& copies,
                   Findings& findings) {
  const Job job{globs, copies, findings};
  Factory<Action, const Job> factory(job);
  bool succeeded = true;
  for (const std::string& source : sources) succeeded &= run_on(source, commands, factory, nullptr);
  return succeeded;
}

bool may_have_attributes(const clang::tooling::CompilationDatabase& commands, const std::string& source) {
  bool is_absent = false;
  Factory<WordSearch, bool> factory(is_absent);
  clang::IgnoringDiagConsumer silence;
  run_on(source, commands, factory, &silence);
  return !is_absent;
}

}  // namespace nexus::rewrite
