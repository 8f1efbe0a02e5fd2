// A server to be scraped. Each argument starts one kind of work, which goes on until the input ends. Each line of input is
// a command, and gets a line in answer.
#include <nexus/inline.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "deaf.h"

extern "C" {
extern nexus_inline_site first_site[] __asm__("__start_" NEXUS_SITES_SECTION);
extern nexus_inline_site end_of_sites[] __asm__("__stop_" NEXUS_SITES_SECTION);
}

std::atomic<bool> runs = true;
std::atomic<double> request_ms = 2;
std::atomic<long> pause_us = 0;
std::atomic<int> is_signalled = 0;  // -1 while the question is open
std::mutex table_lock;
std::atomic<long> requests = 0;
double request_cpu_ms = 0;

[[nexus::profile("own.pb", "threads=caller")]] OWN_FRAME void parse() { request_cpu_ms += burn(request_ms); }

[[nexus::profile("own.pb", "threads=caller")]] OWN_FRAME void handle() {
  parse();
  ++requests;
}

[[nexus::profile("naps.pb", "threads=caller")]] OWN_FRAME void nap() { usleep(20'000); }

OWN_FRAME void compact() {
  burn(5);
  if (is_signalled < 0) is_signalled = static_cast<int>(is_signalled_within(60));
}

OWN_FRAME void work_with_signals_blocked() {
  mask_all_signals(SIG_BLOCK);
  burn(5);
}

OWN_FRAME void hold_table() {
  const std::scoped_lock lock(table_lock);
  while (runs) usleep(50'000);
}

OWN_FRAME void read_table() {
  usleep(20'000);
  const std::scoped_lock lock(table_lock);
}

OWN_FRAME void make_garbage() {
  void* volatile block = malloc(1000);
  free(block);
  usleep(200);
}

OWN_FRAME void* fill_cache() {
  void* volatile block = malloc(size_t{8} << 20);
  return block;
}

[[nexus::trace("none")]] OWN_FRAME void leaf(long round) {
  if (round % 64 == 0) throw std::runtime_error("now and then");
  spin(100);
}

// NOLINTNEXTLINE(misc-no-recursion)
[[nexus::trace("none")]] OWN_FRAME void branch(long round, int depth) {
  depth == 0 ? leaf(round) : branch(round, depth - 1);
  // So a window's edges mostly meet open calls.
  if (depth == 2 && round % 8 == 1) usleep(1000);
}

OWN_FRAME void call_points() {
  thread_local long round = 0;
  try {
    branch(++round, 3);
  } catch (const std::runtime_error&) {
    spin(1);
  }
}

[[nexus::trace("emit")]] OWN_FRAME void logged() {
  call_points();
  usleep(5000);
  ++requests;
}

[[nexus::trace("none")]] OWN_FRAME void hot_point() { spin(1); }

OWN_FRAME void serve_in_child() {
  const pid_t parent = getppid();
  while (getppid() == parent && access("stop", F_OK) != 0) {
    burn(5);
    call_points();
  }
}

pid_t start_child() {
  const pid_t child = fork();
  if (child != 0) return child;
  serve_in_child();
  _exit(0);
}

void fill_in_child() {
  const pid_t child = fork();
  if (child == 0) _exit(fill_cache() != nullptr ? 0 : 1);
  REQUIRE(waitpid(child, nullptr, 0) == child);
}

// Returns once the last quick request has ended.
void slow_down() {
  request_ms = 20;
  for (const long before = requests; requests < before + 2;) usleep(1000);
}

long answer(const std::string& command, std::vector<void*>& cache) {
  if (command == "fork") return start_child();
  if (command == "fill in child") fill_in_child();
  if (command == "slow") slow_down();
  if (command == "gentle") pause_us = 20'000;
  if (command == "fill") cache.push_back(fill_cache());
  if (command == "evict") free(cache.back()), cache.pop_back();
  if (command == "descriptors")
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  if (command == "awake") {
    return std::count_if(first_site, end_of_sites, [](nexus_inline_site& each) {
      return __atomic_load_n(&each.site.state, __ATOMIC_RELAXED) > NEXUS_SITE_NEW;
    });
  }
  if (command == "signals") is_signalled = -1;
  while (is_signalled < 0) usleep(1000);
  return is_signalled;
}

void keep_doing(void (*step)()) {
  while (runs) {
    step();
    if (pause_us != 0) usleep(pause_us);
  }
}

int main(int argc, char** argv) {
  std::vector<std::thread> threads;
  const auto repeat = [&](void (*step)(), int count = 1) {
    while (count-- > 0) threads.emplace_back(keep_doing, step);
  };
  for (const std::string& work : std::vector<std::string>(argv + 1, argv + argc)) {
    if (work == "requests") repeat(handle);
    if (work == "naps") repeat(nap);
    if (work == "background") repeat(compact);
    if (work == "blocked") repeat(work_with_signals_blocked);
    if (work == "locks") repeat(hold_table), repeat(read_table);
    if (work == "garbage") repeat(make_garbage);
    if (work == "points") repeat(call_points, 8);
    if (work == "logged") repeat(logged);
    if (work == "hot") repeat(hot_point);
    if (work == "daemon") REQUIRE(daemon(1, 1) == 0 && (umask(077), true));
    if (work == "nobody") REQUIRE(setgid(65534) == 0 && setuid(65534) == 0);
  }
  std::vector<void*> cache;
  std::cout << getpid() << '\n' << std::flush;
  for (std::string command; std::getline(std::cin, command);)
    std::cout << answer(command, cache) << '\n' << std::flush;
  runs = false;
  for (std::thread& thread : threads) thread.join();
  tell("requests", static_cast<double>(requests));
  tell("request_cpu", request_cpu_ms);
}
