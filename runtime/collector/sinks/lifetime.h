// Tells the file of an earlier run from that of a process which ran beside this one.
//
// A finished file's time of modification is its process's end. After any end but a normal exit, the time's last three
// digits also stand for the process, which knows its own file by them if the end was an exec.
#pragma once

#include <sys/stat.h>

#include <string>

#include "wire/header.h"

namespace nexus::collector {

// All times are of CLOCK_REALTIME.
class Lifetime {
 public:
  explicit Lifetime(const wire::Setup& setup);

  [[nodiscard]] bool began_after(const struct stat& file) const;

  void note_exit();
  // The process was last seen at `alive_ns`, and found dead, or to be another program, at `gone_ns`.
  void note_gone(uint64_t alive_ns, uint64_t gone_ns);

  // Dates a file of this process's to its end.
  void date(int folder, const std::string& name) const;
  // Dates the file of a process that ran beside this one, so that all who overlap count as one run.
  void extend(int folder, const std::string& name) const;

 private:
  uint64_t mark_;
  uint64_t born_ns_;  // rounded down to a tick; 0 if unknown
  uint64_t start_ns_;
  uint64_t end_ns_ = 0;
};

}  // namespace nexus::collector
