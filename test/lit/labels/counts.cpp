// Counts by value are exact from eight threads at once. Past a key's limit, memory stays flat and the slowest calls keep their values.
// RUN: %{cxx} -O2 %s %{link} && ./a.out && %{python} %S/Inputs/check_counts.py
#include <nexus/nexus.h>
#include <pthread.h>

#include <initializer_list>

#include "truth.h"

[[gnu::always_inline]] inline void work(int shard) {
  if (shard % 2 != 0) return;
  nexus::label("outcome", "miss");
  if (shard % 4 == 0) nexus::label("outcome", "hit");
}
[[nexus::profile("timed.pb", "label=shard", "label=name")]] void timed(int shard, const char* name) {
  work(shard);
}
[[nexus::profile("untimed.pb", "label=shard", "label=name", "timing=off")]] void untimed(int shard,
                                                                                         const char* name) {
  work(shard);
}
[[nexus::profile("slow.pb", "label=shard", "label=name", "slower_than=2us")]] void slow(int shard,
                                                                                        const char* name) {
  spin(shard % 7 == 0 ? 20'000 : 0);
  work(shard);
}

[[nexus::profile("many.pb", "label=id", "label=text")]] void many(long id, const char* text) {
  if (id == 777'777) usleep(200'000);
}

void* call_all(void* /*unused*/) {
  for (int i = 0; i < 10'000; ++i) {
    for (const auto function : {timed, untimed, slow})
      function(i % 1000, i / 5 % 2 == 0 ? "b" : "a name of some thirty bytes, 0");
  }
  return nullptr;
}

long resident_pages() {
  long pages = 0;
  FILE* statm = fopen("/proc/self/statm", "r");
  REQUIRE(fscanf(statm, "%*d %ld", &pages) == 1);  // NOLINT(cert-err34-c)
  fclose(statm);
  return pages;
}

int main() {
  pthread_t threads[8];
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, call_all, nullptr);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);

  long pages = 0;
  for (long id = 0; id < 1'000'000; ++id) {
    char text[32];
    snprintf(text, sizeof text, "request %ld", id);
    many(id, text);
    if (id == 10'000) pages = resident_pages();
  }
  REQUIRE((resident_pages() - pages) * getpagesize() < 1 << 20);
}
