// One process has one runtime. More copies come with dlmopen, and with libraries that hold libnexus_rt.a. Each of those makes
// its functions jump to the first copy's, and does nothing else. So there is one session, one handler and one set of files.
#pragma once

namespace nexus::probe {

// As the runtime is loaded, before anything else. Returns false if this copy is to be the process's runtime.
bool hand_over_to_first_copy();

}  // namespace nexus::probe
