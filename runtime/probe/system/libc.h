// What differs between versions of glibc. A reference to a newer symbol, even a weak one, would keep the runtime
// from loading on an older system.
#pragma once

#include <dlfcn.h>
#include <gnu/libc-version.h>

#include <cstring>

// Weak, so that a static program does not link the loader for it.
extern "C" [[gnu::weak]] void* find_symbol(void*, const char*) __asm__("dlsym");

namespace nexus::probe::libc {

// The text of an errno, or null for an unknown one. Where glibc allows, it takes no lock and translates nothing.
inline const char* describe_error(int error) {
#if __GLIBC_PREREQ(2, 32)
  return strerrordesc_np(error);
#else
  return strerror(error);
#endif
}

// A function that glibc has had since `version`, or null. A search in vain would allocate, and set dlerror().
template <typename Pointer>
Pointer function_since(const char* version, const char* name) {
  if (find_symbol == nullptr || strverscmp(gnu_get_libc_version(), version) < 0) return nullptr;
  return reinterpret_cast<Pointer>(find_symbol(RTLD_DEFAULT, name));
}

}  // namespace nexus::probe::libc
