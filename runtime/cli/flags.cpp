#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <memory>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/toolchain.h"

namespace nexus::cli {
namespace {

struct FlagsArguments {
  bool compile = false;
  bool link = false;
  bool compiler = false;
  bool count = false;
};

// One word for a POSIX shell, quoted only if it needs to be.
std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    constexpr std::string_view kPlain = "+,-./:=@_%";
    return absl::ascii_isalnum(c) || static_cast<unsigned char>(c) > 0x7f ||
           kPlain.find(c) != std::string::npos;
  };
  std::string word(text);
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  return "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

int print_words(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(shell_word(word));
  return print(line + "\n");
}

int run_flags(const FlagsArguments& arguments) {
  if (arguments.compiler && (arguments.compile || arguments.link)) {
    return fail("--compiler cannot be combined with --compile or --link");
  }
  if (arguments.link && !arguments.compile) return print_words(link_flags());

  const absl::StatusOr<Compiler> compiler = matching_compiler();
  if (!compiler.ok()) return fail_with(compiler.status());
  if (arguments.compiler) return print(compiler->path + "\n");
  std::vector<std::string> words = compile_flags(compiler->major, arguments.count);
  if (arguments.compile == arguments.link) {
    for (std::string& flag : link_flags()) words.push_back(std::move(flag));
  }
  return print_words(words);
}

}  // namespace

Command flags_command() {
  const auto arguments = std::make_shared<FlagsArguments>();
  return {
      .name = "flags",
      .summary = "Print the compiler flags that build a program with Nexus",
      .examples =
          "  $(nexus flags --compiler) -O2 -g app.cpp $(nexus flags)\n"
          "  $(nexus flags --compiler) -O2 -g -c app.cpp $(nexus flags --compile)",
      .options = {{"--compile", "", "Only the flags for compiling", &arguments->compile},
                  {"--link", "", "Only the flags for linking", &arguments->link},
                  {"--count", "", "Make the code count its work, for diff --fail-above work",
                   &arguments->count},
                  {"--compiler", "", "The path of the clang++ that the flags are for", &arguments->compiler}},
      .run = [arguments] { return run_flags(*arguments); }};
}

}  // namespace nexus::cli
