// burner MILLISECONDS
#include "truth.h"

OWN_FRAME double burn_here(double ms) { return burn(ms); }

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  tell("burnt", burn_here(strtod(argv[1], nullptr)));
  return 0;
}
