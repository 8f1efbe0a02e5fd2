#include <string_view>

#include "cli/command.h"
#include "collector/session/collect.h"

int main(int argc, char** argv) {
  // A program is waiting for its collector, so the command line is not even set up.
  if (argc == 2 && std::string_view(argv[1]) == "collect") return nexus::collector::collect();
  using namespace nexus::cli;
  return dispatch({run_command(), attach_command(), flame_command(), top_command(), list_command(),
                   diff_command(), convert_command(), flags_command(), doctor_command()},
                  argc, argv);
}
