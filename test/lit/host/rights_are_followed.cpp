// REQUIRES: root
// RUN: %{cxx} -O2 %s %{link}
// DEFINE: %{run} = %{await} ./a.out
// The folder is root's alone. The files that were begun are finished, and no other is made there.
// RUN: chmod 700 . && export NEXUS_OPTIONS=trace_file=trace.txt
// RUN: for how in user subreaper first_thread_ends; do %{run} $how 2> said && %{calls} outer.pb | grep -x '1 outer' && \
// RUN:   %{calls} inner.pb | grep -x '3 inner' && test $(grep -c inner trace.txt) = 6 && test ! -e later.pb && \
// RUN:   grep 'later.pb: cannot write: Permission denied' said && rm *.pb || exit; done
// Root without capabilities cannot write into another user's folder.
// RUN: mkdir -m 755 others && chown 65534 others && NEXUS_OPTIONS=dir=others %{run} capabilities
// RUN: %{calls} others/inner.pb | grep -x '3 inner' && test ! -e others/later.pb
// A file that is named in a new root lies there.
// RUN: mkdir -m 777 jail && %{run} chroot && %{calls} inner.pb | grep -x '3 inner' && test $(stat -c %%u jail/later.pb) = 65534
// An effective user counts for as long as it lasts, and a child's rights count for its files alone.
// RUN: stage=$(mktemp -d /tmp/nexus-test-XXXXXX) && chmod 777 $stage && export NEXUS_OPTIONS=dir=$stage
// RUN: %{run} for_a_while && stat -c %%u $stage/{later,last}.pb > owners; rm -f $stage/*; \
// RUN:   NEXUS_OPTIONS+=' listen=0' %{run} child && stat -c %%u $stage/{later.*,last}.pb >> owners; rm -r $stage
// RUN: test "$(echo $(cat owners))" = '65534 0 65534 0'
#include <grp.h>
#include <linux/capability.h>
#include <nexus/nexus.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <filesystem>
#include <string_view>
#include <thread>

#include "collector.h"

constexpr uid_t kNobody = 65534;
std::string_view how;
std::string collector;  // its folder in /proc

[[nexus::profile]] [[nexus::trace]] OWN_FRAME void inner() { burn(5); }
[[nexus::profile]] OWN_FRAME void later() { burn(1); }
[[nexus::profile]] OWN_FRAME void last() { burn(1); }

static std::string field_of(const std::string& folder, const std::string& key) {
  std::ifstream status(folder + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return "";
}

static bool has_own_rights(const std::string& process) {
  for (const auto& task : std::filesystem::directory_iterator(process + "/task")) {
    for (const char* key : {"Uid:", "Gid:", "Groups:", "CapPrm:"}) {
      if (field_of(task.path(), key) != field_of("/proc/thread-self", key)) return false;
    }
  }
  return true;
}

static void await_following(const std::string& process) {
  for (int tries = 0; !has_own_rights(process); ++tries) {
    REQUIRE(tries < 1000);
    usleep(10'000);
  }
}

static void become_nobody() {
  REQUIRE(setgroups(0, nullptr) == 0 && setgid(kNobody) == 0 && setuid(kNobody) == 0);
}

static void drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct none[2] = {};
  REQUIRE(syscall(SYS_capset, &header, none) == 0);
}

[[nexus::profile]] OWN_FRAME void outer() {
  inner();
  if (collector.empty()) collector = "/proc/" + std::to_string(collector_pid());
  const std::string parent = "/proc/" + field_of(collector, "PPid:\t");
  if (how == "chroot") REQUIRE(chroot("jail") == 0 && chdir("/") == 0);
  how == "capabilities" ? drop_capabilities() : become_nobody();
  later();
  inner();
  if (how != "chroot") await_following(collector);
  if (how == "subreaper") await_following(parent);
  inner();
}

int main(int /*argc*/, char** argv) {
  how = argv[1];
  if (how == "subreaper") prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (how == "first_thread_ends") {
    last();
    collector = "/proc/" + std::to_string(collector_pid());
    std::thread([] {
      while (!field_of("/proc/self", "State:\t").starts_with('Z')) usleep(1000);
      outer();
      exit(0);
    }).detach();
    pthread_exit(nullptr);
  }
  if (how == "for_a_while") {
    inner();
    REQUIRE(seteuid(kNobody) == 0);
    later();
    REQUIRE(nexus::flush() && seteuid(0) == 0);
    last();
    return 0;
  }
  if (how == "child") {
    const pid_t parents = collector_pid();
    if (fork() == 0) return become_nobody(), later(), collector_pid() == parents ? 0 : 1;
    int status = 1;
    REQUIRE(wait(&status) > 0 && status == 0);
    return last(), 0;
  }
  outer();
}
