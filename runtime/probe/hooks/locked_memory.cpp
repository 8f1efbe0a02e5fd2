#include "probe/hooks/locked_memory.h"

#include <fcntl.h>

#include <charconv>
#include <string_view>
#include <utility>

#include "probe/system/system.h"

namespace nexus::probe {
namespace {

struct Mapping {
  uint64_t start;
  uint64_t end;
  bool is_own;
};

// Calls `visit` with the start of each line. Returns false if the file cannot be opened.
template <class Visit>
bool for_each_line(const char* path, Visit visit) {
  const long file = sys::call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  char piece[1024];
  char line[160];
  size_t length = 0;
  for (long size = 0; (size = sys::call(SYS_read, file, piece, sizeof piece)) > 0;) {
    for (const char c : std::string_view(piece, static_cast<size_t>(size))) {
      if (c == '\n') visit(std::string_view(line, std::exchange(length, 0)));
      if (c != '\n' && length < sizeof line) line[length++] = c;
    }
  }
  sys::call(SYS_close, file);
  return true;
}

// A mapping's first line has its range, and its last one its flags. sys::map_unlocked() sets three of those, or two
// where the kernel has no huge pages.
template <class Visit>
bool for_each_mapping(Visit visit) {
  const bool has_huge_pages = sys::call(SYS_madvise, 0, 0, MADV_NOHUGEPAGE) == 0;
  Mapping mapping{};
  return for_each_line("/proc/thread-self/smaps", [&](std::string_view line) {
    const char* const end = line.data() + line.size();
    uint64_t start = 0;
    if (const char* dash = std::from_chars(line.data(), end, start, 16).ptr; dash != end && *dash == '-') {
      mapping.start = start;
      std::from_chars(dash + 1, end, mapping.end, 16);
    } else if (line.starts_with("VmFlags:")) {
      mapping.is_own = line.find(" rr") != line.npos && line.find(" nr") != line.npos &&
                       (!has_huge_pages || line.find(" nh") != line.npos);
      visit(mapping);
    }
  });
}

bool programs_memory_fits() {
  uint64_t size = 0;
  return for_each_mapping([&](const Mapping& each) { size += each.is_own ? 0 : each.end - each.start; }) &&
         size <= sys::limit_of(RLIMIT_MEMLOCK);
}

}  // namespace

long lock_programs_memory(int flags) {
  const long result = sys::call(SYS_mlockall, flags);
  if ((flags & MCL_CURRENT) == 0 || (result != 0 && (result != -ENOMEM || !programs_memory_fits())))
    return result;
  const bool is_by_hand = result != 0;
  if (is_by_hand && (flags & MCL_FUTURE) != 0) sys::call(SYS_mlockall, flags & ~MCL_CURRENT);
  for_each_mapping([&](const Mapping& each) {
    if (each.is_own) {
      sys::call(SYS_munlock, each.start, each.end - each.start);
    } else if (is_by_hand) {
      sys::call(SYS_mlock2, each.start, each.end - each.start,
                (flags & MCL_ONFAULT) != 0 ? MLOCK_ONFAULT : 0);
    }
  });
  return 0;
}

}  // namespace nexus::probe
