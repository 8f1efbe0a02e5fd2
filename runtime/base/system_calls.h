// The numbers of system calls, with those that the headers of Linux 4.18 lack. They are the same on every machine.
#pragma once

#include <sys/syscall.h>

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
