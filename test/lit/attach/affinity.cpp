// Rings are taken only for the CPUs that some thread may use, and follow threads to others. Time on a CPU that has no
// ring is never billed to what ran elsewhere.
// REQUIRES: perf, two-cpus
// RUN: g++ -std=c++20 -O2 %{includes} %s -pthread
// RUN: %{attached} -- ./a.out widens && %{judge} attached.pb WIDENS
// RUN: %{as_nobody} attached.py -- ./a.out widens && %{judge} attached.pb WIDENS
// WIDENS: first_rings == 1 and last_rings == 2 and near(ms(), cpu, 0.03) and near(ms("at_home"), home, 0.1)
// WIDENS: 0.75 * away < ms("moved") < 1.03 * away and near(ms("born_there"), born, 0.1) and ms("[kernel]") < 0.05 * cpu
// RUN: %{attached} -- ./a.out differs && %{judge} attached.pb DIFFERS
// DIFFERS: first_rings == 2 and near(ms("at_home"), home, 0.1) and near(ms("moved"), away, 0.1)
// RUN: %{attached} -- ./a.out visits && %{judge} attached.pb VISITS
// VISITS: near(ms(), cpu, 0.03) and near(ms("at_home"), home, 0.15) and near(ms("moved") + ms("[unsampled]"), away, 0.3)
#include <sched.h>

#include <fstream>
#include <semaphore>
#include <string>
#include <thread>
#include <vector>

#include "truth.h"

std::vector<int> cpus;

void move_to(size_t index) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpus.at(index), &set);
  REQUIRE(sched_setaffinity(0, sizeof set, &set) == 0);
}

// nexus is the parent's other child.
int rings_of_nexus() {
  const std::string parent = std::to_string(getppid());
  std::ifstream children("/proc/" + parent + "/task/" + parent + "/children");
  int rings = 0;
  for (std::string child; children >> child;) {
    std::ifstream maps("/proc/" + child + "/maps");
    for (std::string line; getline(maps, line);) rings += line.ends_with("[perf_event]") ? 1 : 0;
  }
  return rings;
}

void pause_at(const char* line) {
  puts(line);
  fflush(stdout);
  getchar();
}

double home = 0;
double away = 0;
double born = 0;
OWN_FRAME void at_home(double ms) { home += burn(ms); }
OWN_FRAME void moved(double ms) { away += burn(ms); }
OWN_FRAME void born_there(double ms) { born += burn(ms); }

// The thread that moves was born after nexus came, and so has only inherited events.
void widen() {
  at_home(200);
  std::thread([] {
    move_to(1);
    moved(400);
    std::thread(born_there, 200).join();
  }).join();
}

void visit() {
  for (int round = 0; round < 40; ++round) {
    at_home(9);
    move_to(1);
    moved(3);
    move_to(0);
  }
}

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  const std::string mode = argv[1];
  cpu_set_t allowed;
  REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  move_to(mode == "differs" ? 1 : 0);
  std::binary_semaphore has_begun(0);
  std::thread other([&] {
    has_begun.acquire();
    if (mode == "differs") moved(200);
  });
  move_to(0);

  pause_at("ready");
  const int first_rings = rings_of_nexus();
  has_begun.release();
  if (mode == "widens") widen();
  if (mode == "differs") at_home(200);
  if (mode == "visits") visit();
  other.join();
  const int last_rings = rings_of_nexus();
  pause_at("done");
  tell("first_rings", first_rings);
  tell("last_rings", last_rings);
  tell("home", home);
  tell("away", away);
  tell("born", born);
}
