#pragma once

namespace nexus::probe {

// Says one line for each glob, of the plugin or of NEXUS_OPTIONS, that matches nothing in the program. Only at exit
// is it certain that no library will bring a match.
void report_unmatched_globs();

}  // namespace nexus::probe
