#include <memory>

#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/perfetto_output.h"
#include "cli/selection.h"
#include "report/whole.h"
#include "report/write_file.h"

namespace nexus::cli {
namespace {

struct ConvertArguments {
  std::vector<std::string> inputs;
  std::string output;
  Selection selection;
  SourceArguments source;
};

int run_convert(const ConvertArguments& arguments) {
  if (const absl::Status folder = check_source_folder(arguments.source.folder); !folder.ok())
    return fail_with(folder);
  if (arguments.output.ends_with(".pftrace")) {
    const absl::Status written = convert_to_perfetto(arguments.inputs, arguments.selection, arguments.output);
    return written.ok() ? 0 : fail_with(written);
  }
  absl::StatusOr<profile::Profile> sum = read_selected(arguments.inputs, arguments.selection);
  if (!sum.ok()) return fail_with(sum.status());
  // A range that becomes a profile of its own starts anew.
  const report::Format format = report::format_of(arguments.output);
  if (sum->timeline && sum->timeline->range && format != report::Format::Html)
    sum->time_ns = sum->timeline->covered.start_ns;
  const std::string path = arguments.output == "-" ? "/dev/stdout" : arguments.output;
  const absl::Status written = report::write_file(*sum, path, describe_inputs(arguments.inputs),
                                                  arguments.source.for_page(arguments.selection));
  if (!written.ok()) return fail_with(written);
  if (format == report::Format::Folded && report::whole_of(*sum).negative != 0)
    note(path +
         ": stacks with a negative sum are left out, since the format has none; .pb and .html keep them");
  return 0;
}

}  // namespace

Command convert_command() {
  const auto arguments = std::make_shared<ConvertArguments>();
  return {.name = "convert",
          .summary = "Sum profiles into one file of any format (also: merge)",
          .examples =
              "  nexus convert parse.pb -o parse.folded\n"
              "  nexus convert parse.pb -o parse.pftrace\n"
              "  nexus merge rank*.pb -o all.pb.gz",
          .options = with_selection(
              {inputs_option(arguments->inputs),
               {"-o,--output", "OUT", "By ending: .pb, .pb.gz, .pprof, .folded, .svg, .html or .pftrace",
                &arguments->output, true},
               source_folder_option(arguments->source.folder),
               no_source_option(arguments->source.is_left_out)},
              arguments->selection),
          .run = [arguments] { return run_convert(*arguments); },
          .alias = "merge"};
}

}  // namespace nexus::cli
