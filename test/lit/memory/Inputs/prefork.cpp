// A server and its forked worker allocate until stdin ends.
#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>

#include "keep.h"

OWN_FRAME void in_server() { free(keep(malloc(1000))); }
OWN_FRAME void in_worker() { delete[] keep(new char[3000]); }

// This fork handler is older than the runtime's, and so runs before it in the child.
void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { free(keep(malloc(1))); });
}
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = watch_forks;

int main() {
  void (*volatile const release)(void*) = free;
  const pid_t child = fork();
  if (child == 0) REQUIRE(write(1, "\n", 1) == 1);
  for (pollfd input{0, POLLIN, 0}; poll(&input, 1, 1) <= 0;) child == 0 ? in_worker() : in_server();
  REQUIRE(release == free);
  int status = 0;
  if (child != 0) REQUIRE(wait(&status) == child && status == 0);
}
