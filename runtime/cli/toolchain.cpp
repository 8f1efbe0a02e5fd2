#include "cli/toolchain.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/strings.h"
#include "cli/programs.h"

namespace nexus::cli {
namespace {

namespace fs = std::filesystem;

std::string library_folder() { return install_prefix() + "/lib"; }

// The number between `before` and the next dot, or 0.
int major_after(std::string_view text, std::string_view before) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) return 0;
  text.remove_prefix(start + before.size());
  return static_cast<int>(base::parse_unsigned(text.substr(0, text.find('.'))).value_or(0));
}

absl::Status mismatch(const Compiler& compiler, const std::vector<int>& majors) {
  return absl::FailedPreconditionError(
      absl::StrCat(compiler.path, " is Clang ", compiler.major, ", but the plugin is built for Clang ",
                   absl::StrJoin(majors, " and "), "; use clang++-", majors[0], ", or build Nexus for Clang ",
                   compiler.major));
}

}  // namespace

std::string install_prefix() {
  std::error_code error;
  return fs::read_symlink("/proc/self/exe", error).parent_path().parent_path();
}

std::string runtime_library() { return library_folder() + "/libnexus_rt.so"; }

std::string plugin_for(int clang_major) {
  return absl::StrCat(library_folder(), "/libNexusPlugin-", clang_major, ".so");
}

std::vector<int> plugin_majors() {
  std::vector<int> majors;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(library_folder(), error)) {
    const int major = major_after(entry.path().filename().native(), "libNexusPlugin-");
    if (major != 0 && entry.path() == plugin_for(major)) majors.push_back(major);
  }
  std::sort(majors.begin(), majors.end(), [](int a, int b) {
    return std::pair(a == NEXUS_CLANG_MAJOR, a) > std::pair(b == NEXUS_CLANG_MAJOR, b);
  });
  return majors;
}

int clang_major_of(const std::string& command) {
  const std::string program = find_program(command);
  return program.empty() ? 0 : major_after(capture({program, "--version"}).text, "clang version ");
}

absl::StatusOr<Compiler> matching_compiler() {
  const std::vector<int> majors = plugin_majors();
  if (majors.empty()) return absl::NotFoundError(plugin_for(NEXUS_CLANG_MAJOR) + ": the plugin is missing");
  const auto checked = [&](const Compiler& compiler) -> absl::StatusOr<Compiler> {
    if (std::find(majors.begin(), majors.end(), compiler.major) != majors.end()) return compiler;
    return mismatch(compiler, majors);
  };

  const char* cxx = std::getenv("CXX");
  const std::string chosen = find_program(cxx == nullptr ? "" : cxx);
  if (const int major = clang_major_of(chosen)) return checked({chosen, major});
  // A versioned name is taken at its word, since asking Clang takes longer than all the rest.
  for (const int major : majors) {
    std::string path = find_program(absl::StrCat("clang++-", major));
    if (path.empty() && major == NEXUS_CLANG_MAJOR) path = find_program(NEXUS_LLVM_ROOT "/bin/clang++");
    if (!path.empty()) return Compiler{path, major};
  }
  const std::string plain = find_program("clang++");
  if (const int major = clang_major_of(plain)) return checked({plain, major});
  return absl::NotFoundError(
      absl::StrCat("clang++-", majors[0], " is not on the PATH; install it, or set CXX"));
}

std::vector<std::string> compile_flags(int clang_major, bool counts_work) {
  std::vector<std::string> flags = {"-fplugin=" + plugin_for(clang_major),
                                    "-I" + install_prefix() + "/include"};
  if (counts_work) flags.emplace_back("-fplugin-arg-nexus-count");
  return flags;
}

std::vector<std::string> link_flags() {
  const std::string folder = library_folder();
  // -Wl would split the folder at a comma.
  if (folder.find(',') != std::string::npos) {
    return {"-L" + folder, "-lnexus_rt", "-Xlinker", "-rpath", "-Xlinker", folder};
  }
  return {"-L" + folder, "-lnexus_rt", "-Wl,-rpath," + folder};
}

}  // namespace nexus::cli
