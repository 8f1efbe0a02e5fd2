#include "program.h"

volatile long spare[8];

void never_called(long seed) { FILLER(spare) }
void never_called_either(long seed) { FILLER(spare) spare[0] = 1; }
