#include <memory>

#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/selection.h"
#include "report/write_file.h"

namespace nexus::cli {
namespace {

struct FlameArguments {
  std::vector<std::string> inputs;
  std::string output = "flamegraph.html";
  std::optional<std::string> title;
  Selection selection;
  SourceArguments source;
};

int run_flame(const FlameArguments& arguments) {
  const report::Format format = report::format_of(arguments.output);
  if (format != report::Format::Html && format != report::Format::Svg) {
    return fail(arguments.output +
                ": a flame graph ends in .html or .svg; 'nexus convert' writes other formats");
  }
  if (const absl::Status folder = check_source_folder(arguments.source.folder); !folder.ok())
    return fail_with(folder);
  const absl::StatusOr<profile::Profile> profile = read_selected(arguments.inputs, arguments.selection);
  if (!profile.ok()) return fail_with(profile.status());
  const std::string title = arguments.title.value_or(describe_inputs(arguments.inputs));
  const absl::Status written =
      report::write_file(*profile, arguments.output, title, arguments.source.for_page(arguments.selection));
  if (!written.ok()) return fail_with(written);
  note("wrote " + arguments.output);
  return 0;
}

}  // namespace

Command flame_command() {
  const auto arguments = std::make_shared<FlameArguments>();
  return {.name = "flame",
          .summary = "Draw a flame graph, as an offline page or a picture",
          .examples =
              "  nexus flame parse.pb\n"
              "  nexus flame stacks.folded -o stacks.svg --title 'Before the cache'",
          .options = with_selection(
              {inputs_option(arguments->inputs),
               {"-o,--output", "OUT", "A .html or .svg file (default flamegraph.html)", &arguments->output},
               {"--title", "TEXT", "The heading (default: the input's name)", &arguments->title},
               source_folder_option(arguments->source.folder),
               no_source_option(arguments->source.is_left_out)},
              arguments->selection),
          .run = [arguments] { return run_flame(*arguments); }};
}

}  // namespace nexus::cli
