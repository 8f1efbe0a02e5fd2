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

// Returns whether every call of those that exist now goes to its hook. The loader must not be relocating on another thread.
bool redirect_functions(std::span<const Redirection> redirections);

}  // namespace nexus::probe
