// Names the resource limit behind an error, since the system's own words do not say what to change. It needs libc
// alone, and is safe in signal handlers.
#pragma once

#include <cerrno>
#include <string_view>

namespace nexus::base {

// `error` is from a request for memory, a descriptor, a longer file, or a process or thread. The result is empty
// for any other error.
constexpr std::string_view shortage_behind(int error, bool address_space_is_limited,
                                           bool data_is_limited = false) {
  using namespace std::string_view_literals;
  if (error == EMFILE) return "the limit on open files (ulimit -n) is too low"sv;
  if (error == EFBIG) return "the limit on file size (ulimit -f) is too low"sv;
  if (error == EAGAIN) return "the limit on processes (ulimit -u, or the cgroup's pids.max) is too low"sv;
  if (error != ENOMEM) return {};
  if (data_is_limited && !address_space_is_limited) return "the limit on data (ulimit -d) is too low"sv;
  return address_space_is_limited ? "the limit on address space (ulimit -v) is too low"sv : "out of memory"sv;
}

}  // namespace nexus::base
