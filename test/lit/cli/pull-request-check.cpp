// The manual's recipe, as it stands there, on a program whose new build does three times the work.
// RUN: mkdir base new && %{cxx} -O2 -DSTEPS=20000 %s %{link} -o base/benchmark
// RUN: %{cxx} -O2 -DSTEPS=60000 %s %{link} -o new/benchmark
// RUN: sed -n '/^for run in/,/^nexus diff/p' %{source}/docs/comparing.md > check.sh
// RUN: (sh check.sh 2> why.txt; test $? -eq 1) && grep -F 'p50 of work grew by more than 10%' why.txt
// RUN: grep -F 'medians of 5 and 5 runs' comment.md && test -s diff.html

volatile unsigned long state = 1;

[[nexus::profile]] void work() {
  unsigned long value = state;
  for (int step = 0; step < STEPS; ++step) value = (value * value) + step;
  state = value;
}

int main() {
  for (int call = 0; call < 300; ++call) work();
}
