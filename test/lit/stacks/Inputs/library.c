// A library whose function is named by -DNAME, so that several can have the same layout.
#ifndef NAME
#define NAME work
#endif

void NAME(long rounds) {
  for (long i = 0; i < rounds; ++i) __asm__ volatile("");
}

void run(long rounds) {
  NAME(rounds);
  __asm__ volatile("");
}
