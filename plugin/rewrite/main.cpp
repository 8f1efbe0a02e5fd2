// The command line of nexus-rewrite.
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "rewrite/compile.h"
#include "rewrite/parse.h"

namespace nexus::rewrite {
namespace {

namespace cl = llvm::cl;
namespace tooling = clang::tooling;

constexpr int kSourceErrors = 1;
constexpr int kBadUsage = 2;

constexpr const char* kOverview =
    R"(writes copies of sources in which each function that has a Nexus attribute,
or matches a glob, opens a scope from <nexus/nexus.h>. Any compiler can build the copies.

  nexus-rewrite -o copy app.cpp -- -std=c++20 -Iinclude   copy/app.cpp and its headers
  nexus-rewrite -o copy -p build                          all of build/compile_commands.json
  nexus-rewrite --list --trace 'db::*' app.cpp            only say what would get a scope
  nexus-rewrite --compile g++ -O2 -c app.cpp              rewrite and compile in one step
)";

struct CommandLine {
  cl::OptionCategory own{"Options"};
  cl::list<std::string> sources{cl::Positional, cl::desc("[SOURCE...] [-- FLAGS...]"), cl::cat(own)};
  cl::opt<std::string> folder{"o", cl::value_desc("folder"), cl::desc("Where the copies go"), cl::cat(own)};
  cl::opt<std::string> database{"p", cl::value_desc("path"),
                                cl::desc("A compile_commands.json, or its folder"), cl::cat(own)};
  cl::opt<std::string> root{
      "root", cl::value_desc("folder"), cl::init("."),
      cl::desc("Copies keep their paths relative to this (default: the current folder)"), cl::cat(own)};
  cl::list<std::string> profile{"profile", cl::value_desc("glob"), cl::desc("Profile these functions too"),
                                cl::cat(own)};
  cl::list<std::string> trace{"trace", cl::value_desc("glob"), cl::desc("Trace these functions too"),
                              cl::cat(own)};
  cl::list<std::string> exclude{"exclude", cl::value_desc("glob"),
                                cl::desc("Keep these from the other globs"), cl::cat(own)};
  cl::list<std::string> options{"options", cl::value_desc("key=value,..."),
                                cl::desc("The attribute's options, for the functions of --profile"),
                                cl::cat(own)};
  cl::opt<bool> list{"list", cl::desc("Print what would get a scope, and write nothing"), cl::cat(own)};
  cl::opt<bool> count{"count", cl::Hidden, cl::cat(own)};
  cl::opt<bool> compile{"compile", cl::desc("All that follows is a compiler's command: run it on the copies"),
                        cl::cat(own)};
  std::vector<std::string> rest;  // after -- or --compile

  [[nodiscard]] plugin::Globs globs() const {
    plugin::Globs result{
        {profile.begin(), profile.end()}, {trace.begin(), trace.end()}, {exclude.begin(), exclude.end()}};
    for (const std::string& items : options) result.add_options(items);
    return result;
  }
};

llvm::Expected<std::unique_ptr<tooling::CompilationDatabase>> load_commands(const CommandLine& line) {
  if (line.database.empty())
    return std::make_unique<tooling::FixedCompilationDatabase>(real_path(".").native(), line.rest);
  if (!line.rest.empty()) return failure("the flags come from -p or after --, not from both");
  fs::path path = line.database.getValue();
  if (std::error_code ignored; fs::is_directory(path, ignored)) path /= "compile_commands.json";
  std::string problem;
  auto commands = tooling::JSONCompilationDatabase::loadFromFile(path.native(), problem,
                                                                 tooling::JSONCommandLineSyntax::Gnu);
  if (!commands) return failure(path.native() + ": " + problem);
  return tooling::expandResponseFiles(std::move(commands), llvm::vfs::createPhysicalFileSystem().release());
}

// Clang's tooling would abort on a missing folder, and pass over a file that has no command.
llvm::Error check_source(const std::string& source, const tooling::CompilationDatabase& commands) {
  std::error_code ignored;
  if (!fs::is_regular_file(source, ignored)) return failure(source + ": no such file");
  const auto found = commands.getCompileCommands(fs::absolute(source, ignored).lexically_normal().native());
  if (found.empty()) return failure(source + ": compile_commands.json has no command for it");
  for (const tooling::CompileCommand& command : found) {
    if (!fs::is_directory(command.Directory, ignored)) return failure(command.Directory + ": no such folder");
  }
  return llvm::Error::success();
}

void print(const Listing& listing) {
  const std::string here = real_path(".") / "";
  for (const auto& [file, line, description] : listing) {
    llvm::StringRef path = file.native();
    if (here != "/") path.consume_front(here);
    llvm::outs() << path << ':' << line << ": " << description << '\n';
  }
}

llvm::Expected<int> run(const CommandLine& line) {
  if (line.count || llvm::is_contained(line.rest, "-fplugin-arg-nexus-count"))
    return failure("counting work needs Clang and the Nexus plugin; rewritten sources cannot count");
  const plugin::Globs globs = line.globs();
  if (base::Message error; !globs.check_options(error))
    return failure(llvm::Twine("--options: ") + error.c_str());
  if (line.compile) {
    if (line.rest.empty() || !line.sources.empty() || line.list || !line.folder.empty() ||
        !line.database.empty()) {
      return failure("--compile takes globs before it, and a compiler's command after it");
    }
    return compile_copies(line.rest, globs);
  }
  if (line.folder.empty() && !line.list)
    return failure("expected -o FOLDER, --list or --compile; see --help");
  auto commands = load_commands(line);
  if (!commands) return commands.takeError();
  std::vector<std::string> sources(line.sources.begin(), line.sources.end());
  if (sources.empty())
    llvm::copy_if((*commands)->getAllFiles(), std::back_inserter(sources), has_source_ending);
  if (sources.empty()) return failure("no C or C++ source to read; see --help");
  llvm::sort(sources);
  for (const std::string& source : sources) {
    if (llvm::Error error = check_source(source, **commands)) return error;
  }

  Copies copies(real_path(line.root.getValue()), real_path(line.folder.getValue()), Naming::Absolute);
  Findings findings;
  if (!parse_sources(**commands, sources, globs, copies, findings)) return kSourceErrors;
  if (line.list) {
    print(findings.scopes);
  } else if (llvm::Error error = copies.write()) {
    return error;
  }
  return 0;
}

}  // namespace
}  // namespace nexus::rewrite

int main(int argc, char** argv) {
  using namespace nexus::rewrite;
  CommandLine line;
  char** end = std::find_if(argv, argv + argc,
                            [](llvm::StringRef word) { return word == "--" || word == "--compile"; });
  if (end != argv + argc) {
    line.rest.assign(end + 1, argv + argc);
    if (llvm::StringRef(*end) == "--compile") ++end;
  }
  cl::HideUnrelatedOptions(line.own);
  cl::SetVersionPrinter([](llvm::raw_ostream& out) { out << "nexus-rewrite " NEXUS_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(static_cast<int>(end - argv), argv, kOverview, &llvm::errs()))
    return kBadUsage;

  llvm::Expected<int> status = run(line);
  if (status) return *status;
  llvm::errs() << "nexus-rewrite: " << llvm::toString(status.takeError()) << '\n';
  return kBadUsage;
}
