// A program for attached.py that only works.
#include <initializer_list>

#include "truth.h"

OWN_FRAME void work() { burn(600); }

int main() {
  for (const bool works : {true, false}) {
    puts("waiting");
    fflush(stdout);
    getchar();
    if (works) work();
  }
}
