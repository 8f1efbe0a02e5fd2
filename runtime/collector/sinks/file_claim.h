// Chooses the names of a process's files, so that it replaces an earlier run's and no others.
#pragma once

#include <list>
#include <map>
#include <string>
#include <string_view>

#include "base/place.h"
#include "collector/sinks/lifetime.h"

namespace nexus::collector {

struct Claim {
  std::string path;
  int error = 0;    // an errno value, if the path leads nowhere
  int folder = -1;  // stays open; none for a device
  std::string name = {};
  ino_t inode = 0;  // of what this process has written there
};

// All who want a name lock two bytes of its folder, which leaves nothing on disk: one while their process runs, and one
// until their files are complete and dated. One thread at a time.
class FileClaims {
 public:
  explicit FileClaims(const wire::Setup& setup) : setup_(setup), lifetime_(setup) {}

  // The pattern's own path; or that with ".PID" before its ending; or with ".PID.2" and so on. `root` is as for find_place.
  Claim& claim(std::string_view pattern, int root);
  Lifetime& lifetime() { return lifetime_; }
  // Gives the files the time of the process's end.
  void date_files();
  // After the first of these the next run waits for the files, and after the second it may have them.
  void end_running();
  void end_writing();

 private:
  bool try_claim(Claim& claim, int root);
  int keep_open(const base::Place& place);

  const wire::Setup& setup_;
  Lifetime lifetime_;
  std::map<std::pair<dev_t, ino_t>, base::Descriptor> folders_;
  std::list<Claim> claims_;
  std::map<std::pair<int, std::string>, bool> is_own_;  // by folder and name, for all that were wanted
};

}  // namespace nexus::collector
