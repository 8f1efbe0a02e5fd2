// The library's other forms of delete still call the one that the program has replaced.
// RUN: %{cxx} -O2 -fsized-deallocation %s %{link} && ./a.out > truth && %{judge} work.pb
// EXPECT: own_deletes == 2 and total("alloc_space") == 104 and total("inuse_space") == 0
#include "Inputs/keep.h"

int own_deletes;

// NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp)
OWN_FRAME void operator delete(void* block) noexcept {
  own_deletes += static_cast<int>(block != nullptr);
  free(block);
}

[[nexus::profile("memory=all")]] void work() {
  delete[] keep(new char[100]);
  delete keep(new int);
}

int main() {
  work();
  tell("own_deletes", own_deletes);
}
