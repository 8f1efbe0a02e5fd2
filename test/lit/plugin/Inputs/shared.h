#pragma once

#include "both.h"

BOTH inline int shared_inline(int n) { return n + 1; }

template <class T>
BOTH T shared_template(T n) {
  return n + 1;
}

inline int use_shared(int n) { return shared_template(shared_inline(n)); }
