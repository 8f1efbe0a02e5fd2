// Starts the probe in a program, a process and a thread, and holds the options. All of it runs inside a SettingUp.
#pragma once

#include "options/environment.h"
#include "options/settings.h"
#include "probe/core/thread.h"

namespace nexus::probe {

// Learns what needs the loader's lock, which must not be taken under a ProcessLock, and which process and thread
// were the first. It runs as the library is loaded, or at a call that comes even earlier.
void note_loading();

// Asks libc to tell of forks and of threads that end, for note_loading(). lifecycle/ defines it, since the handlers
// need every part of the probe.
void watch_lifecycle();

// Makes the PerProcess variables writable, without starting anything. False if there is no memory for them.
bool make_process();
// In a child of fork, does what the kernel was asked to: zeroes those variables, and unmaps the parent's shared memory.
void wipe_process();

// Reads the options and prepares process(). False if there is no memory for that.
bool start_process();

// The calling thread's state, or null. After start_process().
Thread* start_thread();

const options::Environment& environment();
const options::Settings& process_settings();

// Whether NEXUS_OPTIONS holds that text. It needs no start_process().
bool options_mention(const char* text);

// The pattern of the trace's file, or empty. With `listen`, stderr counts as one.
std::string_view trace_file();
// Whether traced events go through the collector rather than to stderr.
inline bool traces_to_file() { return !trace_file().empty(); }

}  // namespace nexus::probe
