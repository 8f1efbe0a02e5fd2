// As a prefork server does.
#include <sys/wait.h>

#include "truth.h"

OWN_FRAME void serve() { tell("cpu", burn(300)); }

int main() {
  if (fork() != 0) return wait(nullptr) > 0 ? 0 : 1;
  REQUIRE(setgid(65534) == 0 && setuid(65534) == 0);
  serve();
}
