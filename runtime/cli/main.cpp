#include "cli/command.h"

int main(int argc, char** argv) {
  using namespace nexus::cli;
  return dispatch(
      {flame_command(), top_command(), diff_command(), convert_command(), flags_command(), doctor_command()},
      argc, argv);
}
