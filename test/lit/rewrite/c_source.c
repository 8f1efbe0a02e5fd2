// RUN: nexus-rewrite --compile gcc -std=gnu11 -O2 -Wall -Wextra -Werror %{includes} %s %{link} && %{check_calls} %s

// The header that the rewriter puts first must not settle the C library's features.
#define _GNU_SOURCE
#include <string.h>

#include "both.h"

BOTH static inline int ends_early(const char* text) {  // calls: 2 ends_early
  return *strchrnul(text, ':') == '\0';
}

BOTH int main(void) { return ends_early("a:b") + ends_early("ab") - 1; }  // calls: 1 main
