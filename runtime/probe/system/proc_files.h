// Reading /proc with raw system calls alone.
#pragma once

#include <dirent.h>
#include <fcntl.h>

#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

#include "probe/system/system.h"

namespace nexus::probe::sys {

// The number that `text` starts with, in hexadecimal after "0x"; else 0. strtoul would ask for glibc 2.38.
inline uint64_t leading_number(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x");
  uint64_t number = 0;
  std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), text.data() + text.size(), number,
                  is_hexadecimal ? 16 : 10);
  return number;
}

// Calls `visit` with each name that is a number, in the open `folder`.
template <class Visit>
void for_each_number_in(long folder, Visit visit) {
  alignas(dirent64) char entries[4096];
  for (long size = 0; (size = call(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto& entry = *reinterpret_cast<const dirent64*>(entries + offset);
      offset += entry.d_reclen;
      if (entry.d_name[0] != '.') visit(static_cast<uint32_t>(leading_number(entry.d_name)));
    }
  }
}

// The start of a small file, which is empty if that cannot be read.
inline std::string_view read_start(const char* path, std::span<char> buffer) {
  const long file = call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const long size = call(SYS_read, file, buffer.data(), buffer.size());
  call(SYS_close, file);
  return {buffer.data(), static_cast<size_t>(std::max(size, 0L))};
}

}  // namespace nexus::probe::sys
