#include <unistd.h>

#include <memory>

#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/selection.h"
#include "report/listing.h"

namespace nexus::cli {
namespace {

struct ListArguments {
  std::string glob;
  std::vector<std::string> inputs;
  Selection selection;
  std::string source_folder;
  bool mine = false;
};

int run_list(const ListArguments& arguments) {
  if (const absl::Status folder = check_source_folder(arguments.source_folder); !folder.ok())
    return fail_with(folder);
  const absl::StatusOr<profile::Profile> profile = read_selected(arguments.inputs, arguments.selection);
  if (!profile.ok()) return fail_with(profile.status());
  const absl::StatusOr<std::string> text = report::listing(*profile, arguments.glob,
                                                           {.source_folder = arguments.source_folder,
                                                            .colour = use_colour(STDOUT_FILENO),
                                                            .mine = arguments.mine});
  return text.ok() ? print(*text) : fail_with(text.status());
}

}  // namespace

Command list_command() {
  const auto arguments = std::make_shared<ListArguments>();
  return {.name = "list",
          .summary = "Show the source of functions, with self and total beside each line",
          .examples =
              "  nexus list parse parse.pb\n"
              "  nexus list 'Parser::*' parse.pb --source-dir ~/project",
          .options = with_selection({{"GLOB", "TEXT", "The functions; * is any text", &arguments->glob, true},
                                     inputs_option(arguments->inputs),
                                     mine_option(arguments->mine),
                                     source_folder_option(arguments->source_folder)},
                                    arguments->selection),
          .run = [arguments] { return run_list(*arguments); }};
}

}  // namespace nexus::cli
