// Each line of input names a library, which takes the last one's place and is called from then on.
#include <dlfcn.h>

#include <iostream>
#include <mutex>
#include <string>
#include <thread>

#include "truth.h"

[[nexus::trace("none")]] OWN_FRAME void in_program() { usleep(1000); }

int main() {
  std::mutex mutex;
  void (*in_library)() = nullptr;
  const std::jthread caller([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      in_program();
      const std::unique_lock lock(mutex, std::try_to_lock);
      if (lock && in_library != nullptr) in_library();
    }
  });
  std::cout << getpid() << '\n' << std::flush;
  void* library = nullptr;
  for (std::string path; std::getline(std::cin, path);) {
    const std::scoped_lock lock(mutex);
    if (library != nullptr) dlclose(library);
    library = dlopen(path.c_str(), RTLD_NOW);
    in_library = library != nullptr ? reinterpret_cast<void (*)()>(dlsym(library, "in_library")) : nullptr;
    std::cout << (library != nullptr) << '\n' << std::flush;
  }
}
