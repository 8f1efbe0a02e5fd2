// What happens once per program, process and thread. All of it runs inside a SettingUp.
#pragma once

#include "options/environment.h"
#include "options/settings.h"
#include "probe/core/thread.h"

namespace nexus::probe {

// Learns what needs the loader's lock, which must not be taken under Process::lock, and which process and thread
// were the first. It runs as the library is loaded, or at a call that comes even earlier.
void note_loading();

// Makes process() exist, without starting anything. Null if there is no memory for it.
Process* make_process();

// Reads the options and prepares process(). False if there is no memory for that.
bool start_process();

// The calling thread's state, or null. After start_process().
Thread* start_thread();

const options::Environment& environment();
const options::Settings& process_settings();

}  // namespace nexus::probe
