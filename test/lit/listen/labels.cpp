// An answer has the labels of its samples, and the calls by value of its own time only.
// RUN: %{cxx} -O2 %s %{link} && %{client}/labels.py && %{judge} answer.pb.gz
// EXPECT: ms(name="during") > 0 and ms(name="before") == 0
#include <iostream>
#include <string>

#include "truth.h"

[[nexus::profile("label=name")]] void handle(const std::string& name) { burn(20); }

int main() {
  std::cout << getpid() << '\n' << std::flush;
  for (std::string name; std::getline(std::cin, name);) {
    handle(name);
    std::cout << "0\n" << std::flush;
  }
}
