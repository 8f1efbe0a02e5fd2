// Under any resource limit the program runs on, and has either its profile or one line that names the limit.
// RUN: %{cxx} -O2 %s %{link}
// DEFINE: %{sweep} = bash %S/Inputs/sweep_limit.sh
// RUN: %{sweep} v 20000 40000 49200 50000 60000 200000
// RUN: %{sweep} d 4000 8200 9000 12000 100000
// RUN: %{sweep} f 0 1000 2100 100000
// RUN: %{sweep} n 5 12 19 20 22 64
// The limit on processes counts all those of the user, and root has none.
// RUN: %if root %{ %{sweep} u 1 2 3 4 5 50 %}
// RUN: %if root %{ NEXUS_OPTIONS=clock=wall %{sweep} u 1 2 3 4 5 50 && NEXUS_OPTIONS=clock=wall %{sweep} d 4000 8200 9000 12000 100000 %}
#include "truth.h"

[[nexus::profile]] void work() { burn(10); }

int main() {
  work();
  puts("ran on");
}
