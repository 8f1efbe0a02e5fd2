// Hooks on the few functions of libc through which a program makes threads, changes its signals, guards or locks
// memory, and filters its system calls.
//
// They give each new thread a stack for samples, hide that stack from the program, and keep Nexus's handler in place.
// Nexus records without them too: in a static program only pthread_create has one.
#pragma once

#include <pthread.h>

namespace nexus::probe {

// Call it as the runtime is loaded.
void hook_libc();

using CreateThread = int (*)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

// Does what `create` does, with a thread that is ready to be sampled.
int create_thread(CreateThread create, pthread_t* thread, const pthread_attr_t* attributes,
                  void* (*start)(void*), void* argument);

}  // namespace nexus::probe
