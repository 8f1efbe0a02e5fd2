// One of WITH_NEXUS (a mode), WITH_TRACY and WITH_XRAY is defined, or none for uftrace.
#include "point.h"

#if defined(WITH_NEXUS)
#include <nexus/nexus.h>

[[nexus::trace(WITH_NEXUS)]] void point() { asm volatile("" ::: "memory"); }
void settle() { nexus::flush(); }

#elif defined(WITH_TRACY)
#include <cerrno>
#include <tracy/Tracy.hpp>

// The client would listen on the network and announce itself there. With no socket its worker discards the events.
extern "C" int socket(int /*domain*/, int /*type*/, int /*protocol*/) {
  errno = EACCES;
  return -1;
}

void point() {
  ZoneScoped;
  asm volatile("" ::: "memory");
}
void settle() {}

#elif defined(WITH_XRAY)
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

#include <cstdlib>

[[clang::xray_always_instrument]] void point() { asm volatile("" ::: "memory"); }

// The flight recorder is XRay's fastest mode. Without a threshold it keeps brief calls, as the others do.
[[clang::xray_never_instrument]] void settle() {
  static const bool started =
      __xray_log_select_mode("xray-fdr") == XRAY_REGISTRATION_OK &&
      __xray_log_init_mode("xray-fdr", "func_duration_threshold_us=0:buffer_size=1048576") ==
          XRAY_LOG_INITIALIZED &&
      __xray_patch() == SUCCESS;
  if (!started) std::abort();
}

#else

void point() { asm volatile("" ::: "memory"); }
void settle() {}

#endif
