// RUN: %{cxx} -O2 %s %{link}
// Each child has its own file, and the program's file is opened once for all of them.
// RUN: NEXUS_OPTIONS=debug=log %{await} ./a.out many > pid 2> log && test $(ls work*.pb | wc -l) = 13
// RUN: test $(grep -c 'opened .*a.out' log) = 1 && %{judge} work.$(cat pid).pb
// EXPECT: stat("calls") == 1 and ms("in_child < work") > 50 and ms("in_parent") == 0
// RUN: %{unprivileged} ./a.out many
// The children of a parent that makes no call share one among themselves.
// RUN: rm *.pb && %{await} ./a.out siblings > pid && %{judge} work.$(cat pid).pb
// Either may be killed, and the other goes on.
// RUN: rm *.pb && { ./a.out parent_killed; echo $? > status; } | cat > pid && grep -x 137 status && %{judge} work.$(cat pid).pb
// RUN: rm *.pb && %{await} ./a.out child_killed > pid && %{judge} work.$(cat pid).pb && %{judge} work.pb PARENT
// PARENT: stat("calls") == 2 and ms("in_child") == 0
// A child's line goes to its own stderr.
// RUN: ./a.out own_stderr > pid 2> log && grep "work.$(cat pid).pb" childs_log && not grep "work.$(cat pid).pb" log
// A child that has changed what it may do, or that gets no answer, starts a collector of its own.
// RUN: for change in umask stopped; do %{await} ./a.out $change > pid && %{judge} work.$(cat pid).pb || exit; done
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "collector.h"

OWN_FRAME void in_parent() { burn(5); }
OWN_FRAME void in_child() { burn(80); }
[[nexus::profile]] OWN_FRAME void work(void (*step)()) { step(); }

long count_descriptors() { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); }

// Returns the child's collector.
pid_t work_as_child() {
  const long descriptors = count_descriptors();
  work(in_child);
  REQUIRE(count_descriptors() == descriptors && wait(nullptr) < 0);
  return collector_pid();
}

template <class Work>
pid_t start(Work childs_work) {
  const pid_t child = fork();
  if (child != 0) return child;
  childs_work();
  exit(0);
}

void await(pid_t child, int expected_status = 0) {
  int status = 1;
  REQUIRE(waitpid(child, &status, 0) == child && status == expected_status);
}

void show(pid_t child) { dprintf(STDOUT_FILENO, "%d", child); }

void run_siblings() {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const pid_t first = start([&] {
    const pid_t own = work_as_child();
    REQUIRE(write(ends[1], &own, sizeof own) > 0);
    pause();
  });
  pid_t collector = 0;
  REQUIRE(read(ends[0], &collector, sizeof collector) > 0);
  const pid_t second = start([&] { REQUIRE(work_as_child() == collector); });
  await(second);
  show(second);
  kill(first, SIGKILL);
  await(first, SIGKILL);
}

void outlive_parent(pid_t collector) {
  const pid_t parent = getpid();
  const pid_t child = start([&] {
    work([] {});
    REQUIRE(collector_pid() == collector && kill(parent, SIGKILL) == 0);
    while (getppid() == parent) usleep(1000);
    const pid_t grandchild = start([&] { REQUIRE(work_as_child() == collector); });
    show(grandchild);
    await(grandchild);
  });
  await(child);
}

// The signal takes a moment to reach all of its threads.
void stop(pid_t process) {
  kill(process, SIGSTOP);
  for (const auto& task : std::filesystem::directory_iterator("/proc/" + std::to_string(process) + "/task")) {
    for (std::string line;
         std::getline(std::ifstream(task.path() / "stat"), line) && line.find(") T ") == std::string::npos;)
      usleep(1000);
  }
}

void change(std::string_view how) {
  if (how == "umask") umask(umask(0) ^ 1);
  if (how == "user") REQUIRE(setgid(65534) == 0 && setuid(65534) == 0);
  if (how == "mounts") REQUIRE(unshare(CLONE_NEWNS) == 0);
  if (how == "network") REQUIRE(unshare(CLONE_NEWNET) == 0);
}

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[1];
  if (how == "siblings") return run_siblings(), 0;
  work(in_parent);
  const pid_t collector = collector_pid();
  const auto share = [&] { REQUIRE(work_as_child() == collector); };
  pid_t child = 0;
  if (how == "many") {
    pid_t children[12];
    for (pid_t& each : children) child = each = start(share);
    for (const pid_t each : children) await(each);
  } else if (how == "parent_killed") {
    outlive_parent(collector);
  } else if (how == "child_killed") {
    await(child = start([&] { share(), raise(SIGKILL); }), SIGKILL);
    work(in_parent);
  } else if (how == "own_stderr") {
    await(child = start([&] { dup2(creat("childs_log", 0600), STDERR_FILENO), share(); }));
  } else {
    if (how == "stopped") stop(collector);
    await(child = start([&] { change(how), REQUIRE(work_as_child() != collector); }));
    kill(collector, SIGCONT);
  }
  show(child);
}
