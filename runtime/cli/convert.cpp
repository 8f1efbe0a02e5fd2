#include <memory>

#include "cli/console.h"
#include "cli/inputs.h"
#include "report/write_file.h"

namespace nexus::cli {
namespace {

struct ConvertArguments {
  std::vector<std::string> inputs;
  std::string output;
};

int run_convert(const ConvertArguments& arguments) {
  const absl::StatusOr<profile::Profile> sum = read_inputs(arguments.inputs);
  if (!sum.ok()) return fail_with(sum.status());
  const std::string path = arguments.output == "-" ? "/dev/stdout" : arguments.output;
  const absl::Status written = report::write_file(*sum, path, describe_inputs(arguments.inputs));
  return written.ok() ? 0 : fail_with(written);
}

}  // namespace

Command convert_command() {
  const auto arguments = std::make_shared<ConvertArguments>();
  return {.name = "convert",
          .summary = "Sum profiles into one file of any format (also: merge)",
          .examples =
              "  nexus convert parse.pb -o parse.folded\n"
              "  nexus merge rank*.pb -o all.pb.gz",
          .options = {inputs_option(arguments->inputs),
                      {"-o,--output", "OUT", "By ending: .pb, .pb.gz, .pprof, .folded, .svg or .html",
                       &arguments->output, true}},
          .run = [arguments] { return run_convert(*arguments); },
          .alias = "merge"};
}

}  // namespace nexus::cli
