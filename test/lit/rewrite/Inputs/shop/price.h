#pragma once

#define COUNTED [[nexus::profile("calls.pb"), nexus::trace]]

namespace shop {

template <class Number>
COUNTED Number with_tax(Number cents) {
  return cents + (cents / 5);
}

}  // namespace shop
