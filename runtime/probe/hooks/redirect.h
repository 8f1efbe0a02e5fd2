// Binds every caller of some functions to hooks, now and in libraries that are loaded later.
#pragma once

#include <span>

namespace nexus::probe {

struct Redirection {
  const char* symbol;
  void** original;  // gets the first definition in the loader's order, before the hook can be called
  void* hook;
};

template <class Original, class Hook>
Redirection redirection(const char* symbol, Original& original_function, Hook* hook) {
  return {symbol, reinterpret_cast<void**>(&original_function), reinterpret_cast<void*>(hook)};
}

// Whether another thread may be loading a library. Only the libraries that are known to be complete are changed then.
enum class Loader : bool { IsIdle, MayBeBusy };

// Returns whether every call of those that exist now goes to its hook. Of a function with several versions, the default
// one is hooked. A function that has a hook already gets the new one in front of that.
bool redirect_functions(std::span<const Redirection> redirections, Loader loader = Loader::IsIdle);

}  // namespace nexus::probe
