#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <csignal>

#include "cli/command.h"
#include "cli/console.h"
#include "options/spelling.h"

namespace nexus::cli {
namespace {

constexpr char kExamples[] =
    R"(  nexus run slow.cpp                  compile, run, and write flamegraph.html
  nexus top --mine parse.pb           your hottest functions and lines
  nexus list parse parse.pb           the source, with times beside it
  nexus diff before.pb after.pb       what changed
  nexus top --help                    the options of a command)";

// CLI11 takes "[a,b]" for a list of two. A NUL at the end, which no argument can have, keeps it one file name.
void hide_brackets(std::vector<std::string>& arguments) {
  for (std::string& argument : arguments) {
    if (argument.starts_with('[')) argument += '\0';
  }
}

std::vector<std::string> as_typed(std::vector<std::string> arguments) {
  for (std::string& argument : arguments) std::erase(argument, '\0');
  return arguments;
}

void add_option(CLI::App& app, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    app.add_flag_callback(option.names, [target = *flag] { *target = true; }, option.help);
    return;
  }
  if (option.value_name.empty() && option.names.starts_with('-')) {
    app.add_flag(option.names, option.help)->each([&option](const std::string& value) {
      *std::get<std::optional<std::string>*>(option.target) = value == "true" ? "on" : value;
    });
    return;
  }
  const auto store = [&option](const CLI::results_t& results) {
    const std::vector<std::string> values = as_typed(results);
    if (auto* const* list = std::get_if<std::vector<std::string>*>(&option.target)) **list = values;
    if (auto* const* text = std::get_if<std::string*>(&option.target)) **text = values.back();
    if (auto* const* text = std::get_if<std::optional<std::string>*>(&option.target)) **text = values.back();
    return true;
  };
  CLI::Option* added = app.add_option(option.names, store, option.help);
  added->type_name(option.value_name)->required(option.required);
  if (option.one_at_a_time) {
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  } else if (std::holds_alternative<std::vector<std::string>*>(option.target)) {
    added->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  }
}

const Command* find_command(const std::vector<Command>& commands, const std::string& name) {
  for (const Command& command : commands) {
    if (command.name == name || (!name.empty() && command.alias == name)) return &command;
  }
  return nullptr;
}

int fail_unknown_command(const std::vector<Command>& commands, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    names.emplace_back(command.name);
    if (!command.alias.empty()) names.emplace_back(command.alias);
  }
  base::Message choices;
  options::append_choices(choices, name, names);
  return fail("unknown command '" + name + "'" + choices.c_str());
}

// Gives the exit status if parsing has settled the matter, as for --help or an error, and else nothing.
std::optional<int> parse(CLI::App& app, const std::string& examples, std::vector<std::string> arguments) {
  hide_brackets(arguments);
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
    return std::nullopt;
  } catch (const CLI::CallForHelp&) {
    // The examples are not CLI11's footer, which newer versions reflow as a paragraph.
    return print(
        absl::StrCat(absl::StripTrailingAsciiWhitespace(app.help()), "\n\nExamples:\n", examples, "\n"));
  } catch (const CLI::CallForVersion& version) {
    return print(std::string(version.what()) + "\n");
  } catch (const CLI::ParseError& error) {
    return fail(std::string(error.what()) + "; see '" + app.get_name() + " --help'");
  }
}

int execute(const Command& command, std::vector<std::string> arguments) {
  CLI::App app(command.summary, "nexus " + command.name);
  app.allow_extras(command.other_arguments != nullptr);
  for (const Option& option : command.options) add_option(app, option);
  if (const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
      command.after_dashes != nullptr && dashes != arguments.end()) {
    command.after_dashes->assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  if (const auto status = parse(app, command.examples, std::move(arguments))) return *status;
  if (command.other_arguments != nullptr) *command.other_arguments = as_typed(app.remaining());
  try {
    return command.run();
  } catch (const std::bad_alloc&) {
    return fail("out of memory");
  }
}

}  // namespace

int dispatch(const std::vector<Command>& commands, int argc, char** argv) {
  // A file size limit should give an error like a full disk, not a signal that leaves a temporary file behind.
  std::signal(SIGXFSZ, [](int) {});
  if (argc < 2) return fail("a command is required; see 'nexus --help'");
  const std::string first = argv[1];
  if (const Command* command = find_command(commands, first))
    return execute(*command, {argv + 2, argv + argc});
  if (!first.starts_with('-') && first != "help") return fail_unknown_command(commands, first);
  if (const Command* command = first == "help" && argc > 2 ? find_command(commands, argv[2]) : nullptr) {
    return execute(*command, {"--help"});
  }

  CLI::App app("Nexus, a C++ profiler that is one attribute.", "nexus");
  app.set_version_flag("--version", "nexus " NEXUS_VERSION, "Print the version and exit");
  for (const Command& command : commands)
    app.add_subcommand(command.name, command.summary)->group("Commands");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  const std::optional<int> status = parse(app, kExamples, {first == "help" ? "--help" : first});
  return status ? *status : fail("a command is required; see 'nexus --help'");
}

}  // namespace nexus::cli
