// Each thread serves one request, far shorter than a tick, and then ends or stays parked. Their slots are reused.
// RUN: %{cxx} -O2 %s %{link}
// RUN: for sampler in auto timer; do export NEXUS_OPTIONS=sampler=$sampler; for how in "1000 parks" "1000 ends" "100 parks"; do \
// RUN:   ./a.out $how > truth && %{judge} request.pb || exit; done; done
// EXPECT: stat("calls") == threads and near(ms("request", scope="inside"), inside, 0.1) and ms() < 1.02 * process
// Their time is in the file also when the program is killed.
// RUN: { NEXUS_OPTIONS=threads=caller %{await} ./a.out 300 dies > truth; test $? = 137; } && %{judge} request.pb
#include <csignal>
#include <semaphore>
#include <string_view>
#include <thread>
#include <vector>

#include "truth.h"

std::counting_semaphore<> served(0);
pthread_rwlock_t hang_up = PTHREAD_RWLOCK_INITIALIZER;
double inside_ms = 0;

[[nexus::profile]] void request() { inside_ms += burn(1); }

void connection(bool parks) {
  request();
  served.release();
  if (parks) pthread_rwlock_rdlock(&hang_up);
}

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[2];
  std::vector<std::jthread> threads(strtoul(argv[1], nullptr, 10));
  pthread_rwlock_wrlock(&hang_up);
  for (std::jthread& thread : threads) {
    thread = std::jthread(connection, how != "ends");
    served.acquire();
  }
  tell("threads", static_cast<double>(threads.size()));
  tell("inside", inside_ms);
  if (how != "dies") {
    pthread_rwlock_unlock(&hang_up);
    threads.clear();
  }
  tell("process", process_ms());
  if (how == "dies") raise(SIGKILL);
}
