// Preloaded into a program, this leaves the last reading of its CPU clock in the file cpu-NAME.
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <time.h>

__attribute__((destructor)) static void tell_cpu_time(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  char name[256];
  snprintf(name, sizeof name, "cpu-%s", program_invocation_short_name);
  FILE* file = fopen(name, "w");
  if (file == NULL) return;
  fprintf(file, "%ld.%09ld\n", (long)time.tv_sec, time.tv_nsec);
  fclose(file);
}
