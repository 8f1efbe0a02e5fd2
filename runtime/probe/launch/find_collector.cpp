#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstring>

#include "probe/core/file_name.h"
#include "probe/core/messages.h"
#include "probe/core/startup.h"
#include "probe/launch/spawn.h"
#include "probe/modules/namespaces.h"
#include "probe/system/libc.h"
#include "probe/system/system.h"

// Weak, so that a static program does not link the loader for it.
extern "C" [[gnu::weak]] void* open_library(const char*, int) __asm__("dlopen");

namespace nexus::probe {
namespace {

constexpr const char* kProgram = "/proc/thread-self/exe";

constinit PathText found;
constinit char own_folder[wire::kPathSize];

long check(std::string_view folder, std::string_view name) {
  found.shorten_to(0);
  found << folder << name;
  return sys::call(SYS_faccessat, AT_FDCWD, found.c_str(), X_OK);
}

bool find_on_path() {
  const char* variable = secure_getenv("PATH");
  for (std::string_view rest = variable != nullptr ? variable : ""; !rest.empty();) {
    const std::string_view folder = base::take(rest, rest.find(':'));
    if (folder.starts_with('/') && check(folder, "/nexus") == 0) return true;
    rest = base::drop(rest, folder.size() + 1);
  }
  return false;
}

}  // namespace

void locate_runtime() {
  if (own_folder[0] != '\0') return;
  const char* module = own_module().path();
  if (module[0] == '\0') module = kProgram;
  // Signals may arrive after the last library that uses the runtime is closed.
  if (open_library != nullptr && !was_loaded_with_program())
    open_library(module, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  // The kernel resolves links and relative paths.
  const long file = sys::call(SYS_openat, AT_FDCWD, module, O_PATH | O_CLOEXEC);
  if (file < 0) return;
  base::Text<48> link;
  link << "/proc/thread-self/fd/" << file;
  sys::call(SYS_readlinkat, AT_FDCWD, link.c_str(), own_folder, sizeof own_folder - 1);
  sys::call(SYS_close, file);
  if (char* last_slash = std::strrchr(own_folder, '/')) last_slash[1] = '\0';
}

const char* find_collector() {
  const std::string_view chosen = process_settings().collector.text;
  if (!chosen.empty()) {
    const long result = check(chosen, "");
    if (result == 0) return found.c_str();
    say({"cannot start the collector ", chosen, ": ", libc::describe_error(static_cast<int>(-result)),
         "; nothing is recorded"});
    return nullptr;
  }
  // Anyone can link a setuid program into a folder of their own, so only the prefix is trusted there.
  const bool beside = own_folder[0] != '\0' && getauxval(AT_SECURE) == 0;
  if ((beside && (check(own_folder, "../bin/nexus") == 0 || check(own_folder, "nexus") == 0)) ||
      check(NEXUS_BUILT_PREFIX, "/bin/nexus") == 0 || find_on_path()) {
    return found.c_str();
  }
  say(
      {"cannot find the collector, so nothing is recorded; put `nexus` on PATH or set "
       "NEXUS_OPTIONS=collector=PATH"});
  return nullptr;
}

}  // namespace nexus::probe
