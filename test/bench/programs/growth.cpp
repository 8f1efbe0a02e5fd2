// Calls each of many functions 30 times, or forks for each of many requests. The functions are in a generated file.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <thread>

void call_each_function();

[[gnu::noinline]] void work() {
  for (int i = 0; i < 2000; ++i) asm volatile("");
}

namespace {

void call_all_often() {
  for (int round = 0; round < 30; ++round) call_each_function();
}

long shared_kilobytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "RssShmem:";) {
  }
  long kilobytes = 0;
  status >> kilobytes;
  return kilobytes;
}

// The first thread pays for the functions themselves.
void print_memory_of_second_thread() {
  call_all_often();
  const long before = shared_kilobytes();
  std::thread([before] {
    call_all_often();
    printf("%ld\n", shared_kilobytes() - before);
  }).join();
}

[[nexus::profile]] void request() {
  for (int i = 0; i < 500; ++i) work();
}

void fork_per_request(long requests) {
  request();
  for (long i = 0; i < requests; ++i) {
    if (fork() == 0) {
      request();
      exit(0);
    }
    wait(nullptr);
  }
}

// Prints a line once all have served a request. They stay until the input ends.
void keep_children(long count) {
  request();
  int ready[2];
  if (pipe(ready) != 0) exit(1);
  for (long i = 0; i < count; ++i) {
    char byte = 0;
    if (fork() == 0) {
      for (int round = 0; round < 20; ++round) request();
      exit(write(ready[1], &byte, 1) == 1 && getchar() == EOF ? 0 : 1);
    }
    if (read(ready[0], &byte, 1) != 1) exit(1);
  }
  dprintf(STDOUT_FILENO, "ready\n");
  getchar();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view kind = argv[1];
  if (kind == "calls") call_all_often();
  if (kind == "memory") print_memory_of_second_thread();
  if (kind == "children") keep_children(strtol(argv[2], nullptr, 10));
  if (kind == "forks") fork_per_request(strtol(argv[2], nullptr, 10));
}
