#include "cli/command.h"

int main(int argc, char** argv) {
  using namespace nexus::cli;
  return dispatch({flags_command()}, argc, argv);
}
