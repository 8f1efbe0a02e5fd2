// An ifunc resolver, and whatever it calls, runs while the loader is still at work: relocations may be missing, and
// thread-local storage may not exist. Every way into the runtime therefore leaves a new site alone until this holds.
#pragma once

namespace nexus::probe {

// Whether the runtime may use libc and thread-local storage. It needs neither to find out.
bool is_ready();
// Called by the runtime's constructor, from which on the answer is always yes.
void note_ready();

}  // namespace nexus::probe
