#include "cli/run_target.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "cli/programs.h"
#include "cli/toolchain.h"
#include "options/source_endings.h"
#include "wire/header.h"

namespace nexus::cli {
namespace {

using Words = std::vector<std::string>;

bool is_c_source(const std::string& word) { return !word.starts_with('-') && options::has_c_ending(word); }

// Only Clang knows a module by its ending.
bool is_cxx_source(const std::string& word) {
  return !word.starts_with('-') && (options::has_cxx_ending(word) || word.ends_with(".cppm"));
}

bool is_source(const std::string& word) { return is_c_source(word) || is_cxx_source(word); }

bool is_standard(const std::string& word) { return word.starts_with("-std=") || word.starts_with("--std="); }
bool is_cxx_standard(const std::string& word) {
  return is_standard(word) && word.find("++") != std::string::npos;
}

// One command has one -std, so each C source of a C++ program gets a command of its own. Leaves in `words` what
// the C++ command needs, with objects in place of those sources.
std::vector<Words> compile_c_apart(const Words& compiler, Words& words, const std::string& stem) {
  Words flags = compiler;
  std::ranges::copy_if(words, std::back_inserter(flags), [](const std::string& word) {
    return !is_source(word) && !is_cxx_standard(word) && !word.ends_with(".s") && !word.ends_with(".S");
  });
  std::vector<Words> commands;
  for (std::string& word : words) {
    if (!is_c_source(word)) continue;
    const std::string object = stem + "." + std::to_string(commands.size()) + ".o";
    Words& command = commands.emplace_back(flags);
    command.insert(command.end(), {"-Qunused-arguments", "-c", "-x", "c", word, "-o", object});
    word = object;
  }
  if (!commands.empty())
    std::erase_if(words, [](const std::string& word) { return is_standard(word) && !is_cxx_standard(word); });
  return commands;
}

absl::StatusOr<RunTarget> from_sources(Words words, const std::filesystem::path& source,
                                       const std::string& folder, bool counts_work) {
  const absl::StatusOr<Compiler> compiler = matching_compiler();
  if (!compiler.ok()) return compiler.status();
  const std::string path = folder + "/build/" + source.stem().string();
  std::error_code ignored;
  std::filesystem::create_directory(folder + "/build", ignored);

  // The user's flags come later, and so win.
  Words command = {compiler->path, "-O2", "-g", "-pthread"};
  std::ranges::copy(compile_flags(compiler->major, counts_work), std::back_inserter(command));
  std::vector<Words> commands;
  if (std::ranges::any_of(words, is_cxx_source)) {
    commands = compile_c_apart(command, words, path);
    command.emplace_back("-std=gnu++20");
  } else {
    command.emplace_back("--driver-mode=gcc");
  }
  std::ranges::copy(words, std::back_inserter(command));
  command.insert(command.end(), {"-o", path, "-lm", "-Wl,--no-as-needed"});
  std::ranges::copy(link_flags(), std::back_inserter(command));
  commands.push_back(std::move(command));
  return RunTarget{source.filename().string(), std::move(commands), path, {path}};
}

std::string appended(const char* variable, const std::string& value) {
  const char* before = std::getenv(variable);
  return before != nullptr && *before != '\0' ? before + (":" + value) : value;
}

}  // namespace

absl::StatusOr<RunTarget> choose_target(const std::vector<std::string>& words, const std::string& folder,
                                        bool counts_work) {
  if (words.empty())
    return absl::InvalidArgumentError("sources or a program are required; see 'nexus run --help'");
  const auto source = std::ranges::find_if(words, is_source);
  const std::string& first = words[0];
  if (!first.starts_with('-') && !is_source(first)) {
    std::string path = find_program(first);
    if (path.empty()) path = find_program("./" + first);
    if (!path.empty()) return RunTarget{std::filesystem::path(first).filename().string(), {}, path, words};
  }
  if (source != words.end()) return from_sources(words, *source, folder, counts_work);
  return absl::InvalidArgumentError(first + (first.starts_with('-')
                                                 ? ": not an option of 'nexus run', and no source follows"
                                                 : ": neither a source file nor a program that can be run"));
}

std::map<std::string, std::string> variables_for(const RunTarget& target, const Linkage& linkage,
                                                 bool is_whole) {
  std::map<std::string, std::string> variables;
  if (linkage.is_annotated && !is_whole) return variables;
  variables[wire::kRunWholeVariable] = "1";
  if (linkage.holds_runtime || !target.compile_commands.empty()) return variables;
  // The loader splits LD_PRELOAD at spaces, but not its search path.
  const std::filesystem::path runtime = runtime_library();
  const bool has_space = runtime.string().find(' ') != std::string::npos;
  variables["LD_PRELOAD"] = appended("LD_PRELOAD", has_space ? runtime.filename() : runtime);
  if (has_space) variables["LD_LIBRARY_PATH"] = appended("LD_LIBRARY_PATH", runtime.parent_path());
  // GCC's AddressSanitizer refuses to run behind any other library.
  variables["ASAN_OPTIONS"] = appended("ASAN_OPTIONS", "verify_asan_link_order=0");
  return variables;
}

}  // namespace nexus::cli
