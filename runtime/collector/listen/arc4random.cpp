// Debian's archive of libevent refers to these two, for a resolver that Nexus does not use. Those of glibc would tie
// `nexus` to its version 2.36.
#include <sys/random.h>

#include <cstdint>
#include <cstdlib>

namespace nexus::collector {

void fill_randomly(void* bytes, size_t size) __asm__("arc4random_buf");
uint32_t random_word() __asm__("arc4random");

void fill_randomly(void* bytes, size_t size) {
  if (getrandom(bytes, size, 0) != static_cast<ssize_t>(size)) std::abort();
}

uint32_t random_word() {
  uint32_t word = 0;
  fill_randomly(&word, sizeof word);
  return word;
}

}  // namespace nexus::collector
