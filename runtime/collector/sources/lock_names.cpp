#include "collector/sources/lock_names.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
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

void LockNames::add_to(Record& record, const RawSample& raw) {
  const wire::RecordHeader& header = raw.header;
  const wire::LockWait& wait = header.awaited;
  Context& context = record.context;
  // A writer that has found readers inside marks its wait, since they are no holders.
  const bool has_waker = wait.kind == wire::LockKind::SharedMutex && raw.wait_start != 0;
  if (wait.kind != wire::LockKind::None && !has_waker && context.stack != nullptr &&
      is_lock_wait(*context.stack, raw)) {
    context.wait = {wait.lock, wait.has_timeout != 0, record.time_ns, record.time_ns,
                    wait.kind == wire::LockKind::Refused};
  }
  record.held_lock = header.held_lock;
  record.hold = raw.hold;
  if (record.kind == RecordKind::HolderLook && context.tid != 0) record.lock_name = name_of(header.held_lock);
}

std::string LockNames::name_of(uint64_t lock) {
  const Frame place = addresses_.find_data(lock);
  if (place.binary != nullptr) {
    const auto [entry, is_new] = names_.try_emplace(std::pair(place.binary, lock));
    if (is_new) entry->second = name_global(place, lock);
    if (!entry->second.empty()) return entry->second;
  }
  return absl::StrCat("0x", absl::Hex(lock));
}

// Another library may have a variable of the same name, and so has another copy of the same library.
std::string LockNames::name_global(const Frame& place, uint64_t lock) {
  std::string name = variables_.try_emplace(place.binary, *place.binary).first->second.name_at(place.address);
  if (name.empty() || taken_names_.insert(name).second) return name;
  absl::StrAppend(&name, " in ", std::string(base::file_name(place.binary->path)));
  return taken_names_.insert(name).second ? name : absl::StrCat(name, " at 0x", absl::Hex(lock));
}

// A semaphore on the caller's stack is awaited in the same way, but lies beyond the return address into the caller.
bool LockNames::waits_on_word_of_glibc(const Stack& stack, const RawSample& raw) const {
  const Binary* glibc = stack.frames[0].binary;
  const auto caller =
      std::ranges::find_if(stack.frames, [&](const Frame& frame) { return frame.binary != glibc; });
  const uint64_t depth = (raw.header.awaited.lock - raw.header.stack_start) / 8;
  if (caller == stack.frames.end() || depth >= raw.stack.size()) return false;
  return std::ranges::none_of(std::span(raw.stack).first(depth), [&](uint64_t word) {
    // The top bits may sign the address.
    const Frame place = addresses_.find_data(word << 16 >> 16);
    return place.binary == caller->binary && place.address - caller->address <= 4;
  });
}

bool LockNames::is_lock_wait(const Stack& stack, const RawSample& raw) {
  const wire::LockKind kind = raw.header.awaited.kind;
  const Binary* binary = stack.frames.empty() ? nullptr : stack.frames[0].binary;
  if (binary == nullptr) return false;
  SymbolTable& functions = functions_.try_emplace(binary, *binary, -1).first->second;
  for (const Frame& frame : stack.frames) {
    if (frame.binary != binary) break;
    const std::optional<SymbolTable::Match> function = functions.find(frame.address);
    if (function && !is_futex_helper(function->name)) return takes_lock(function->name, kind);
  }
  // All but the plainest locks jump into a function whose name has been stripped.
  return is_glibc(*binary) && (kind != wire::LockKind::Refused || waits_on_word_of_glibc(stack, raw));
}

}  // namespace nexus::collector
