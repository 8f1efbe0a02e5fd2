// One warning, no hang, and the earlier file stays.
// RUN: %{cxx} -O2 %s %{link} && ./a.out fine && cp work.pb earlier
// DEFINE: %{warns_once} = > said 2>&1 && test $(wc -l < said) = 1 && grep said -Ee
// RUN: NEXUS_OPTIONS=collector=/nowhere ./a.out fails %{warns_once} '/nowhere: No such file'
// RUN: echo garbage > broken && chmod +x broken
// RUN: NEXUS_OPTIONS=collector=./broken ./a.out fails %{warns_once} 'Exec format error'
// RUN: NEXUS_OPTIONS=collector=/bin/true ./a.out fails %{warns_once} 'has died'
// RUN: cmp work.pb earlier
//
// RUN: export NEXUS_OPTIONS='flush_interval=1h trace=emit trace_file=trace.txt'
// RUN: ./a.out killed %{warns_once} 'has died' && %{calls} work.pb | grep -x '1 work'
// RUN: ./a.out stopped > pid 2> said; status=$?; %{calls} work.pb > calls; kill -KILL $(cat pid)
// RUN: test $status = 0 && test $(wc -l < said) = 1 && grep 'not answered for 5 seconds' said && grep -x '1 work' calls
// RUN: unset NEXUS_OPTIONS
//
// RUN: %{unprivileged} ./a.out read_only > said 2>&1; status=$?; %{calls} work.pb > calls; chmod u+w .
// RUN: test $status = 0 && test $(wc -l < said) = 1 && grep 'work.pb: cannot write: Permission denied' said
// RUN: grep -x '1 work' calls
#include <fcntl.h>
#include <nexus/nexus.h>
#include <sys/stat.h>

#include <csignal>
#include <string_view>

#include "collector.h"

[[nexus::profile]] void work() { burn(10); }
[[nexus::trace("none")]] OWN_FRAME void event() { spin(1); }

int main(int /*argc*/, char** argv) {
  const std::string_view how = argv[1];
  work();
  if (how == "killed") kill(collector_pid(), SIGKILL);
  if (how == "stopped") {
    printf("%d", collector_pid());
    kill(collector_pid(), SIGSTOP);
  }
  if (how == "read_only") chmod(".", 0500);
  if (how == "full") {
    const int filler = open("filler", O_WRONLY | O_CREAT, 0600);
    while (write(filler, argv[0], 1) == 1) {
    }
  }
  work();
  for (int i = 0; i < 1'000'000; ++i) event();
  REQUIRE(nexus::flush() == (how == "fine"));
}
