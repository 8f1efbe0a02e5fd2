// A command of `nexus`, described without CLI11, whose header takes long to compile.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace nexus::cli {

constexpr int kExitFailedCheck = 1;
constexpr int kExitBadInput = 2;

struct Option {
  std::string names;  // "-o,--output", or "IN" for a positional argument
  std::string
      value_name;  // "OUT". A flag has none; with a text as its target, it gives "on" or what follows its "="
  std::string help;
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*> target;
  bool required = false;
  // For a list: each use of the option gives one value, so that it does not take the inputs that follow it.
  bool one_at_a_time = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;  // indented lines
  std::vector<Option> options;
  // Called once the options are filled in; returns the exit status. It owns what the pointers here point to.
  std::function<int()> run;
  std::string alias = {};
  // If set, these get the arguments that are not the command's own, in order, and those after "--".
  std::vector<std::string>* other_arguments = nullptr;
  std::vector<std::string>* after_dashes = nullptr;
};

// Parses the command line, runs the command that it names, and returns the exit status.
int dispatch(const std::vector<Command>& commands, int argc, char** argv);

Command attach_command();
Command convert_command();
Command diff_command();
Command doctor_command();
Command flags_command();
Command flame_command();
Command list_command();
Command run_command();
Command top_command();

}  // namespace nexus::cli
