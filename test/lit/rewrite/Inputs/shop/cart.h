#pragma once

#include <nexus/nexus.h>

#include "price.h"

namespace shop {

class Cart {
 public:
  COUNTED Cart() { ++carts; }
  COUNTED ~Cart() { --carts; }
  // The attributes are here, and the body is in the source.
  [[nexus::profile("calls.pb",  //
                   "hz=100")]] [[nodiscard, nexus::trace]] int
  total() const;
  NEXUS_PROFILE("calls.pb") NEXUS_TRACE() Cart& operator+=(int cents) {
    cents_ += with_tax(cents);
    return *this;
  }

 private:
  static inline int carts = 0;
  int cents_ = 0;
};

}  // namespace shop
