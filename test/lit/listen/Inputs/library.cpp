#include <nexus/nexus.h>

#ifdef WITH_MACRO
extern "C" void in_library() { NEXUS_TRACE_SCOPE("in_library", "none"); }
#else
extern "C" [[nexus::trace("none")]] void in_library() {}
#endif
