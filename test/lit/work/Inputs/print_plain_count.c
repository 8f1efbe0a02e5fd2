#include <stdio.h>

unsigned long plain_count;

__attribute__((destructor)) static void print_count(void) { printf("work=%lu\n", plain_count); }
