// A static program has no tables through which a function could be hooked, so libnexus_rt.a defines pthread_create itself.
#include <dlfcn.h>
#include <threads.h>

#include "probe/hooks/libc_hooks.h"
#include "probe/system/libc.h"

// glibc's own name for the function, which only its archive has.
extern "C" [[gnu::weak]] int create_thread_of_archive(pthread_t*, const pthread_attr_t*, void* (*)(void*),
                                                      void*) __asm__("__pthread_create_2_1");

namespace {

// This makes the linker take the function out of that archive.
[[gnu::used]] constexpr auto kUserOfThreads = thrd_create;

}  // namespace

// It is weak, so that a sanitizer's or the program's own comes first. In a dynamic program it only passes the call on.
extern "C" [[gnu::weak, gnu::visibility("default")]] int
pthread_create(  // NOLINT(readability-inconsistent-*)
    pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*), void* argument) noexcept {
  using namespace nexus::probe;
  if (create_thread_of_archive != nullptr)
    return create_thread(create_thread_of_archive, thread, attributes, start, argument);
  void* next = find_symbol(RTLD_NEXT, "pthread_create");
  if (next == nullptr) next = find_symbol(RTLD_DEFAULT, "pthread_create");
  return reinterpret_cast<CreateThread>(next)(thread, attributes, start, argument);
}
