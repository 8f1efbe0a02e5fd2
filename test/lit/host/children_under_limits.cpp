// Every child is recorded under limits that each process fits in, and that three threads for each child would not.
// RUN: %{cxx} -O2 %s %{link} && export NEXUS_OPTIONS=quiet
// RUN: (ulimit -d 100000 && ./a.out) && test $(ls *.pb | wc -l) = 21 && rm *.pb
// RUN: (ulimit -v 200000 && ./a.out) && test $(ls *.pb | wc -l) = 21 && rm *.pb
// RUN: %if root %{ stage=$(mktemp -d /tmp/nexus-test-XXXXXX) && chmod 777 $stage && cp a.out $(which nexus) $NEXUS_RUNTIME $stage && \
// RUN:   (cd $stage && LD_LIBRARY_PATH=. setpriv --reuid=$((2000000 + $$)) --regid=65534 --clear-groups bash -c 'ulimit -u 56 && exec ./a.out'); \
// RUN:   count=$(ls $stage/*.pb | wc -l); rm -r $stage; test $count = 21 %}
#include <sys/wait.h>

#include "truth.h"

[[nexus::profile]] void work() { burn(1); }

int main() {
  work();
  int ready[2];
  int stop[2];
  REQUIRE(pipe(ready) == 0 && pipe(stop) == 0);
  char byte = 0;
  for (int i = 0; i < 20; ++i) {
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child != 0) continue;
    close(stop[1]);
    work();
    return write(ready[1], &byte, 1) == 1 && read(stop[0], &byte, 1) == 0 ? 0 : 1;
  }
  for (int i = 0; i < 20; ++i) REQUIRE(read(ready[0], &byte, 1) == 1);
  close(stop[1]);
  for (int status = 0; wait(&status) > 0;) REQUIRE(status == 0);
}
