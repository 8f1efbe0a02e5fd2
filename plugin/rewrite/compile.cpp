#include "rewrite/compile.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include "rewrite/dependency_lists.h"
#include "rewrite/parse.h"

namespace nexus::rewrite {
namespace {

bool is_source(const Words& command, size_t index) {
  constexpr llvm::StringLiteral kTakeFile[] = {"-o", "-MF", "-MT", "-MQ", "-include", "-imacros"};
  return index > 0 && !command[index].starts_with('-') &&
         !llvm::is_contained(kTakeFile, command[index - 1]) && has_source_ending(command[index]);
}

Words sources_of(const Words& command) {
  Words sources;
  for (size_t i = 0; i < command.size(); ++i) {
    if (is_source(command, i)) sources.push_back(command[i]);
  }
  return sources;
}

// With the words of each @FILE in its place. One that cannot be read stays, for the compiler to report.
Words expanded(const Words& command) {
  llvm::SmallVector<const char*> words;
  for (const std::string& word : command) words.push_back(word.c_str());
  llvm::BumpPtrAllocator memory;
  llvm::consumeError(
      llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words));
  return {words.begin(), words.end()};
}

// An @FILE without a source stays as it is: its words may not fit on a command line.
Words with_sources_in_sight(const Words& command) {
  Words result;
  for (const std::string& word : command) {
    const Words alone = expanded({command.front(), word});
    if (sources_of(alone).empty()) {
      result.push_back(word);
    } else {
      result.insert(result.end(), alone.begin() + 1, alone.end());
    }
  }
  return result;
}

// Of "-o FILE" or "-oFILE"; empty if there is none.
std::string value_of(const Words& command, llvm::StringRef option) {
  for (size_t i = 1; i < command.size(); ++i) {
    if (command[i - 1] == option) return command[i];
    if (command[i] != option && llvm::StringRef(command[i]).starts_with(option))
      return command[i].substr(option.size());
  }
  return "";
}

// Beside the output if possible: with the same paths each time, a compiler cache still works.
llvm::Expected<fs::path> make_folder(std::string output, const fs::path& source) {
  std::error_code error;
  if (output.empty()) output = source.filename().replace_extension(".o");
  if (!output.starts_with("/dev/")) {
    fs::path beside = real_path(output + ".nexus-rewrite");
    if (fs::create_directory(beside, error)) return beside;
  }
  llvm::SmallString<128> temporary;
  error = llvm::sys::fs::createUniqueDirectory("nexus-rewrite", temporary);
  if (error) return llvm::createFileError(temporary, error);
  return real_path(temporary.c_str());
}

std::vector<fs::path> dependency_files(const Words& command, const Words& sources) {
  for (llvm::StringRef word : command) {
    if (word.consume_front("-Wp,-MD,") || word.consume_front("-Wp,-MMD,"))
      return {word.split(',').first.str()};
  }
  if (const std::string named = value_of(command, "-MF"); !named.empty()) return {named};
  if (!llvm::is_contained(command, "-MD") && !llvm::is_contained(command, "-MMD")) return {};
  if (fs::path output = value_of(command, "-o"); !output.empty()) return {output.replace_extension(".d")};
  std::vector<fs::path> files;
  for (const fs::path source : sources) files.push_back(source.filename().replace_extension(".d"));
  return files;
}

llvm::Expected<int> execute(const Words& command) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  if (!program) return llvm::createFileError(command.front(), program.getError());
  std::string problem;
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  const int status = llvm::sys::ExecuteAndWait(*program, words, std::nullopt, {}, 0, 0, &problem);
  if (status < 0) return failure(command.front() + ": " + problem);
  return status;
}

// Clang's view of the command: one source at a time, and no launcher such as ccache before the compiler.
class SingleCommand : public clang::tooling::CompilationDatabase {
 public:
  explicit SingleCommand(const Words& command) : sources_(sources_of(command)) {
    for (size_t i = 0; i < command.size(); ++i) {
      const bool is_launcher = words_.empty() && fs::path(command[i]).filename().native().ends_with("cache");
      if (!is_launcher && !is_source(command, i)) words_.push_back(command[i]);
    }
  }

  [[nodiscard]] std::vector<clang::tooling::CompileCommand> getCompileCommands(
      llvm::StringRef file) const override {
    Words words = words_;
    // The tooling has made the path absolute, and the names of the headers follow from how it was written.
    const auto written = llvm::find_if(sources_, [&](const std::string& source) {
      return path_of_source(source) == path_of_source(file.str());
    });
    words.push_back(written != sources_.end() ? *written : file.str());
    return {{real_path(".").native(), file, std::move(words), ""}};
  }

  [[nodiscard]] Naming naming() const {
    return fs::path(words_.front()).filename().native().find("clang") != std::string::npos ? Naming::AsClang
                                                                                           : Naming::AsGcc;
  }

 private:
  Words sources_;
  Words words_;
};

}  // namespace

llvm::Expected<int> compile_copies(Words command, const plugin::Globs& globs) {
  command = with_sources_in_sight(command);
  const Words sources = sources_of(command);
  if (sources.empty()) return execute(command);
  const Words whole = expanded(command);
  // These only list what the originals include.
  if (llvm::is_contained(whole, "-M") || llvm::is_contained(whole, "-MM")) {
    command.insert(command.end(), {"-idirafter", include_folder()});
    return execute(command);
  }

  command.insert(command.end(),
                 {"-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", "-idirafter", include_folder()});
  const SingleCommand clangs_view(whole);
  Words candidates;
  llvm::copy_if(sources, std::back_inserter(candidates), [&](const std::string& source) {
    return globs.can_select() || may_have_attributes(clangs_view, source);
  });
  if (candidates.empty()) return execute(command);

  llvm::Expected<fs::path> folder = make_folder(value_of(whole, "-o"), sources.front());
  if (!folder) return folder.takeError();
  const auto remove = [](const fs::path* made) {
    std::error_code ignored;
    fs::remove_all(*made, ignored);
  };
  const std::unique_ptr<const fs::path, decltype(remove)> remove_at_end(&*folder);

  Copies copies("/", *folder, clangs_view.naming());
  Words changed;
  for (const std::string& source : candidates) {
    Findings findings;
    if (!parse_sources(clangs_view, {source}, globs, copies, findings)) {
      llvm::errs() << "nexus-rewrite: these errors are from Clang, with which Nexus reads " << source
                   << ". If GCC alone accepts the code, or to profile coroutines, build with Clang"
                      " (in CMake, -DCMAKE_CXX_COMPILER=clang++).\n";
      return 1;
    }
    if (findings.has_attributes || !findings.scopes.empty()) changed.push_back(source);
  }
  if (changed.empty()) return execute(command);
  if (llvm::Error error = copies.write()) return error;

  for (size_t i = 0; i < command.size(); ++i) {
    if (is_source(command, i) && llvm::is_contained(changed, command[i]))
      command[i] = copies.path_of_copy(path_of_source(command[i]));
  }
  // With a base_dir, ccache makes the copies' paths relative.
  for (const fs::path& spelling : {*folder, folder->lexically_relative(real_path("."))})
    command.push_back("-ffile-prefix-map=" + spelling.native() + "=");
  llvm::Expected<int> status = execute(command);
  if (!status) return status;
  for (const fs::path& file : dependency_files(whole, sources)) {
    if (llvm::Error error = name_originals_in(file, copies, *folder)) return error;
  }
  return status;
}

}  // namespace nexus::rewrite
