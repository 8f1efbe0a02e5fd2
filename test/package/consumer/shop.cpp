#include "shop.h"

#include <nexus/nexus.h>

#include <ctime>

namespace shop {

struct Price {
  long cents;
};
bool operator>(Price a, Price b) { return a.cents > b.cents; }

[[gnu::noinline]] Price add_up() {
  volatile long cents = 0;
  for (const std::clock_t end = std::clock() + (CLOCKS_PER_SEC / 20); std::clock() < end;) {
    for (int i = 0; i < 100'000; ++i) cents = cents + 1;
  }
  return {cents};
}

[[nexus::profile]] bool checkout() { return add_up() > Price{0}; }

void restock() {}

bool run(int orders) {
  for (int i = 0; i < orders; ++i) {
    if (!checkout()) return false;
  }
  restock();
  return nexus::flush();
}

}  // namespace shop
