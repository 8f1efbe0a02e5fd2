// RUN: %{cxx} -O2 %s %{link}
// No stray signal reaches the next program, even one that would kill it.
// RUN: NEXUS_OPTIONS='hz=10000 signal=PROF' %{await} ./a.out exec 20 && %{judge} work.pb EXEC
// EXEC: stat("calls") == 1
// A child that only execs has no file.
// RUN: rm *.pb && %{await} ./a.out system && test "$(ls *.pb)" = work.pb
// Forking a large process takes longer than a sampling period, and must not start over each time.
// RUN: rm *.pb && NEXUS_OPTIONS=hz=10000 timeout 100 ./a.out large && test "$(ls *.pb)" = work.pb
//
// A child that works has its own file.
// RUN: rm *.pb && ./a.out child > pid && %{judge} work.pb PARENT && %{judge} work.$(cat pid).pb CHILD
// PARENT: stat("calls") == 1 and ms("in_child") == 0 and near(ms("in_parent"), 100, 0.15)
// CHILD: stat("calls") == 1 and ms("in_parent") == 0 and ms("in_child < work < main") > 150
// RUN: rm *.pb && ./a.out daemon 2>&1 > pid | cat && %{judge} work.$(cat pid).pb CHILD
// So has one that was made behind libc's back.
// RUN: rm *.pb && ./a.out raw > pid && %{judge} work.pb PARENT && %{judge} again.$(cat pid).pb RAW
// RAW: stat("calls") == 1 and ms("in_child") > 150
#include <sys/mman.h>
#include <sys/wait.h>

#include <string>

#include "truth.h"

OWN_FRAME void in_parent() { burn(100); }
OWN_FRAME void in_child() { burn(200); }
[[nexus::profile]] void again() { in_child(); }

void await(pid_t child) {
  int status = 1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

[[nexus::profile]] OWN_FRAME void work(const std::string& how, long left) {
  if (how == "exec" && left > 0) {
    burn(3);
    execl("./a.out", "a.out", "exec", std::to_string(left - 1).c_str(), nullptr);
  } else if (how == "system") {
    // NOLINTNEXTLINE(bugprone-command-processor)
    for (int i = 0; i < 20; ++i) REQUIRE(system("exit 7") == 7 << 8);
    const pid_t child = fork();
    if (child == 0) execl("/bin/true", "true", nullptr);
    await(child);
  } else if (how == "large") {
    REQUIRE(mmap(nullptr, size_t{2} << 30, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) !=
            MAP_FAILED);
    const pid_t child = fork();
    if (child == 0) _exit(0);
    await(child);
  } else if (how == "daemon") {
    REQUIRE(daemon(1, 1) == 0);
    printf("%d", getpid());
    in_child();
  } else if (how != "exec") {
    const pid_t child = how == "raw" ? _Fork() : fork();
    if (child == 0) return how == "raw" ? again() : in_child();
    printf("%d", child);
    in_parent();
    await(child);
  }
}

int main(int argc, char** argv) { work(argv[1], argc > 2 ? strtol(argv[2], nullptr, 10) : 0); }
