// A program may use every key that the reference lists as Nexus's own.
// RUN: sed -n '/^## Labels/,/^## Flags/s/^| `\([a-z]*\)` .*/\1/p' %{source}/docs/reference.md > keys && grep -q loop keys
// RUN: %{cxx} -O2 %s %{link} && ./a.out $(cat keys) && nexus top --slowest work.pb > said
// RUN: for key in $(cat keys); do grep -q "user\.$key=mine" said || exit; done
#include <nexus/nexus.h>

[[nexus::profile]] void work(char** keys) {
  for (; *keys != nullptr; ++keys) nexus::label(*keys, "mine");
}

int main(int /*count*/, char** arguments) { work(arguments + 1); }
