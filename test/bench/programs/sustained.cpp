// sustained CALLS: nothing but traced calls.
#include <string>

#include "point.h"

int main(int /*argc*/, char** argv) {
  for (long calls = std::stol(argv[1]); calls > 0; --calls) point();
}
