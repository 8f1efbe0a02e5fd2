// The one function that each tracer instruments, in a file of its own so that nothing else is.
#pragma once

void point();
// Starts the tracer if need be, and lets it catch up.
void settle();
