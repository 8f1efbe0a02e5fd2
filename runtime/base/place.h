// Finds where a path leads, for writing. Links are followed only as fs.protected_symlinks allows, also where that is off.
#pragma once

#include <sys/stat.h>

#include <string>

#include "base/system.h"

namespace nexus::base {

struct Place {
  Descriptor folder;  // good for the *at functions alone
  // No symbolic link has this name, unless it is one in /proc, which stands for an open file.
  std::string name;
  bool passes_proc = false;  // the way here leads through a link in /proc
};

// Makes missing folders. An absolute path starts at the folder `root`, and never leaves it; -1 is this process's root.
// Returns 0 or an errno value.
int find_place(const std::string& path, Place& place, int root = -1);

// Like openat, but waits a moment for another thread to close a descriptor if none is free.
int open_at(int folder, const char* name, int flags, mode_t mode = 0);

bool is_in_proc(int folder);
// Whether another user has left `entry` in a folder like /tmp.
bool is_foreign(const struct stat& entry, int folder);

inline bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
// All zero if there is none. A link is not followed, and an empty name is the folder's own.
struct stat status_at(int folder, const std::string& name = "");

}  // namespace nexus::base
