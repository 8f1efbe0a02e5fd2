#pragma once

#include <sys/stat.h>

#include <string>
#include <utility>

#include "base/place.h"

namespace nexus::collector {

inline bool has_same_size_and_time(const struct stat& one, const struct stat& other) {
  return one.st_size == other.st_size && one.st_mtim.tv_sec == other.st_mtim.tv_sec &&
         one.st_mtim.tv_nsec == other.st_mtim.tv_nsec;
}

// Tells whether a file that is open or mapped has been written over in place. It needs no descriptor.
class WatchedFile {
 public:
  WatchedFile() = default;
  explicit WatchedFile(std::string path) : path_(std::move(path)) { stat(path_.c_str(), &status_); }

  // A file that is deleted, or replaced by another, keeps its content.
  [[nodiscard]] bool is_overwritten() const {
    struct stat now{};
    return !path_.empty() && stat(path_.c_str(), &now) == 0 && base::is_same_file(now, status_) &&
           !has_same_size_and_time(now, status_);
  }

 private:
  std::string path_;
  struct stat status_{};
};

}  // namespace nexus::collector
