// The reports of a program that really ran, both straight from the attribute and through the commands.
// RUN: %{cxx} -O2 -g %s %{link} -o app && ./app 2> app.log
// RUN: %{python} -m agrees_with_pprof sort.pb
// RUN: %{python} -m lines_agree_with_pprof sort.pb sort_numbers
// RUN: grep -E ';main;as_page;as_picture;as_stacks;sort_numbers;std::sort<.* [0-9]+$' sort.folded > /dev/null
// RUN: grep -F '<title>sort_numbers (' sort.svg
// RUN: grep -F '<title>as_page in app' sort.html && grep -F '"function":"as_page","calls":3,' sort.html > /dev/null

// A page holds the source unless an option keeps it out. The pattern is spelled so that this line does not match.
// RUN: grep 'std::[r]ef(random)' sort.html > /dev/null
// RUN: NEXUS_OPTIONS=source=off nexus run -o off.html ./app && not grep 'std::[r]ef(random)' sort.html off.html
// RUN: nexus run --no-source -o off.html ./app && not grep 'std::[r]ef(random)' sort.html off.html

// The trace log has the exit summary mixed in.
// RUN: nexus top app.log 2>&1 | FileCheck %s
// CHECK: nexus: app.log: skipped {{[0-9]+}} lines
// CHECK: {{^ +}}3 {{.*}} sort_numbers
// CHECK: 100.0% sort_numbers

#include <algorithm>
#include <ctime>
#include <random>
#include <vector>

volatile unsigned smallest;

[[nexus::profile("sort.pb"), nexus::trace]] void sort_numbers() {
  std::minstd_rand random(smallest + 1);
  std::vector<unsigned> numbers(20'000);
  for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 10;) {
    std::generate(numbers.begin(), numbers.end(), std::ref(random));
    std::sort(numbers.begin(), numbers.end());
    smallest = numbers[0];
  }
}

[[nexus::profile("sort.folded")]] void as_stacks() { sort_numbers(); }
[[nexus::profile("sort.svg")]] void as_picture() { as_stacks(); }
[[nexus::profile("sort.html")]] void as_page() { as_picture(); }

int main() {
  for (int i = 0; i < 3; ++i) as_page();
}
