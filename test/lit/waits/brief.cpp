// Waits of about one sampling period show what the waker did during them, and not what it does between them.
// RUN: %{cxx} -O2 %s %{link} && ./a.out > truth && %{judge} request.pb
// RUN: NEXUS_OPTIONS=sampler=timer ./a.out > truth && %{judge} request.pb
// EXPECT: sum(ms(name) - ms("[waiting for a CPU]", name) for name in ["compute_between", "sleep_between"]) < 0.03 * ms("[woken by]")
// EXPECT: ms("compute", "[woken by]") > 0.2 * computed and ms("load", "[woken by]") > 0.2 * loaded
// EXPECT: near(ms(), stat("total_ns") / 1e6, 0.15)
#include <semaphore.h>

#include <random>
#include <thread>

#include "truth.h"

double computed;
double loaded;

OWN_FRAME void compute() {
  const double start = wall_ms();
  spin(3'000'000);
  computed += wall_ms() - start;
}
OWN_FRAME void load() {
  const double start = wall_ms();
  usleep(700);
  loaded += wall_ms() - start;
}
OWN_FRAME void compute_between() { spin(3'000'001); }
OWN_FRAME void sleep_between() { usleep(2000); }

void (*job)();
sem_t has_job;
sem_t is_done;

OWN_FRAME void run_on_worker(void (*next)()) {
  job = next;
  REQUIRE(sem_post(&has_job) == 0 && sem_wait(&is_done) == 0);
}

[[nexus::profile("waits=on", "hz=1000")]] void request(void (*next)()) { run_on_worker(next); }

int main() {
  sem_init(&has_job, 0, 0);
  sem_init(&is_done, 0, 0);
  const std::jthread worker([] {
    while (sem_wait(&has_job) == 0 && job != nullptr) {
      job();
      sem_post(&is_done);
    }
  });
  std::minstd_rand random(1);
  for (int round = 0; round < 400; ++round) {
    request(random() % 2 == 0 ? compute : load);
    run_on_worker(random() % 2 == 0 ? compute_between : sleep_between);
  }
  job = nullptr;
  sem_post(&has_job);
  tell("computed", computed);
  tell("loaded", loaded);
}
