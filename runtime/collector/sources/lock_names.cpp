#include "collector/sources/lock_names.h"

#include <absl/strings/str_cat.h>

#include <string_view>

#include "base/text.h"

namespace nexus::collector {
namespace {

bool is_glibc(const Binary& binary) {
  const std::string_view file = base::file_name(binary.path);
  return file.starts_with("libc.so") || file.starts_with("libc-2.") || file.starts_with("libpthread");
}

// Every kind of wait passes through these.
bool is_futex_helper(std::string_view name) {
  return name.starts_with("__") && (name.find("futex") != name.npos || name.find("syscall_") != name.npos);
}

bool takes_lock(std::string_view name, wire::LockKind kind) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  if (kind == wire::LockKind::SharedMutex) return name.starts_with("pthread_rwlock_");
  // A condition variable's own wait is of another kind; this is the one for its mutex afterwards.
  if (kind == wire::LockKind::Mutex && (name == "lll_lock_wait" || name.starts_with("pthread_cond_")))
    return true;
  return name.starts_with("pthread_mutex_") || name.starts_with("mtx_");
}

}  // namespace

std::string LockNames::name_of(uint64_t lock) {
  const Frame place = addresses_.find_data(lock);
  if (place.binary != nullptr) {
    const auto [entry, is_new] = names_.try_emplace(place);
    if (is_new)
      entry->second =
          variables_.try_emplace(place.binary, *place.binary).first->second.name_at(place.address);
    if (!entry->second.empty()) return entry->second;
  }
  return absl::StrCat("0x", absl::Hex(lock));
}

bool LockNames::is_lock_wait(const Stack& stack, wire::LockKind kind) {
  const Binary* binary = stack.frames.empty() ? nullptr : stack.frames[0].binary;
  if (binary == nullptr) return false;
  SymbolTable& functions = functions_.try_emplace(binary, *binary, -1).first->second;
  for (const Frame& frame : stack.frames) {
    if (frame.binary != binary) break;
    const std::optional<SymbolTable::Match> function = functions.find(frame.address);
    if (function && !is_futex_helper(function->name)) return takes_lock(function->name, kind);
  }
  // A timed lock jumps into a function whose name has been stripped.
  return is_glibc(*binary);
}

}  // namespace nexus::collector
