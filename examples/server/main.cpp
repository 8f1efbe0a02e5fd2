// A thread pool serves a stream of requests, of which a few are a hundred times slower than the rest.
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <stop_token>
#include <thread>

#include "handler.h"

namespace server {
namespace {

using namespace std::chrono_literals;

constexpr int kRequests = 20'000;
constexpr int kWorkers = 2;
constexpr Clock::duration kSlow = 25ms;

struct Served {
  Clock::duration latency;
  Timings timings;
};

Request receive(int number) {
  Request request{number % 500,
                  "profilers for c++ that say why one request in a thousand is slow",
                  {},
                  number % 2'500 == 700};
  if (request.backend_is_busy) request.path = "/search/archive";
  if (number % 2'500 == 1'900) {
    request.path = "/search/filtered";
    for (int i = 0; i < 3'500; ++i) request.blocked_tags.push_back("tag" + std::to_string(i));
  }
  return request;
}

void serve(std::atomic<int>& next, Sessions& sessions, std::vector<Served>& served) {
  pthread_setname_np(pthread_self(), "worker");
  for (int number = next++; number < kRequests; number = next++) {
    const Request request = receive(number);
    const Clock::time_point start = Clock::now();
    const Reply reply = handle(request, sessions);
    served[static_cast<size_t>(number)] = {Clock::now() - start, reply.timings};
  }
}

void save_sessions(const std::stop_token& stop, Sessions& sessions) {
  pthread_setname_np(pthread_self(), "saver");
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(250ms);
    const std::lock_guard lock(sessions.mutex);
    std::this_thread::sleep_for(50ms);  // the disk
  }
}

// Busy, and of no concern to any request.
void rotate_logs(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "logger");
  std::string log(4'000'000, 'x');
  while (!stop.stop_requested()) {
    for (int pass = 0; pass < 20; ++pass) std::rotate(log.begin(), log.begin() + 4'099, log.end());
    std::this_thread::sleep_for(20ms);
  }
}

double milliseconds(Clock::duration time) { return std::chrono::duration<double, std::milli>(time).count(); }

void report(std::vector<Served>& served) {
  std::ranges::sort(served, {}, &Served::latency);
  Timings total;
  int slow = 0;
  for (const Served& request : served) {
    if (request.latency < kSlow) continue;
    ++slow;
    total.filter += request.timings.filter;
    total.backoff += request.timings.backoff;
    total.session += request.timings.session;
    total.ranking += request.timings.ranking;
  }
  std::printf("%zu requests: median %.2f ms, slowest %.0f ms, %d over %.0f ms\n", served.size(),
              milliseconds(served[served.size() / 2].latency), milliseconds(served.back().latency), slow,
              milliseconds(kSlow));
  std::printf(
      "by the server's own clock, those spent: passes_filter %.0f ms, connect_with_retry %.0f ms, "
      "look_up_session %.0f ms, rank_results %.0f ms\n",
      milliseconds(total.filter), milliseconds(total.backoff), milliseconds(total.session),
      milliseconds(total.ranking));
}

}  // namespace
}  // namespace server

server::Sessions sessions;

int main() {
  std::vector<server::Served> served(server::kRequests);
  std::atomic<int> next = 0;
  const std::jthread saver(server::save_sessions, std::ref(sessions));
  const std::jthread logger(server::rotate_logs);
  std::vector<std::jthread> pool(server::kWorkers);
  for (std::jthread& worker : pool) worker = std::jthread([&] { server::serve(next, sessions, served); });
  pool.clear();
  server::report(served);
}
