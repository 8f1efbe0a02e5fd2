// A thousand threads need no more locked memory than any user has.
// REQUIRES: perf
// RUN: g++ -std=c++20 -O2 %{includes} %s -pthread && (ulimit -l 64 && ulimit -Sn 1024 && %{as_nobody} attached.py -- ./a.out) && %{judge} attached.pb
// EXPECT: near(ms(), cpu, 0.03) and ms("work") > 0.7 * cpu and len({each.labels.get("tid") for each in select("work")}) > 900
#include <pthread.h>
#include <semaphore.h>

#include "truth.h"

constexpr int kThreads = 1000;
sem_t turn;
pthread_barrier_t all_done;

// They take turns, so that the test leaves the machine's other cores alone.
void* work(void* /*unused*/) {
  sem_wait(&turn);
  while (thread_ms() < 2.3) spin(100'000);
  sem_post(&turn);
  pthread_barrier_wait(&all_done);
  pause();
  return nullptr;
}

void pause_at(const char* line) {
  puts(line);
  fflush(stdout);
  getchar();
}

int main() {
  sem_init(&turn, 0, 0);
  pthread_barrier_init(&all_done, nullptr, kThreads + 1);
  pthread_t thread{};
  for (int i = 0; i < kThreads; ++i) REQUIRE(pthread_create(&thread, nullptr, work, nullptr) == 0);
  pause_at("ready");
  sem_post(&turn);
  pthread_barrier_wait(&all_done);
  pause_at("done");
}
