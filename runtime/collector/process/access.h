// Follows what one process may do to files, and holds the collector to what its processes may do.
#pragma once

#include <memory>

#include "collector/process/proc_folder.h"
#include "collector/system/rights.h"

namespace nexus::collector {

struct RootFolder {
  base::Descriptor folder;  // none if it is the collector's own
  uint64_t mount, device, inode;
};

struct Access {
  Rights rights;
  std::shared_ptr<const RootFolder> root;

  bool operator==(const Access&) const = default;
};

class AccessWatch {
 public:
  explicit AccessWatch(const ProcFolder& proc);
  AccessWatch(const AccessWatch&) = delete;
  AccessWatch& operator=(const AccessWatch&) = delete;
  ~AccessWatch();

  // What the process has now, or had when it was last seen. Rights that it gains by an exec do not count.
  const Access& look();
  [[nodiscard]] const Access& latest() const { return access_; }
  // The collector gives up what neither this process, as last seen, nor any other that it serves could get back.
  void limit_collector();

 private:
  std::optional<Rights> read_rights();
  void look_at_root();  // as the last step of a look

  const ProcFolder& proc_;
  // Its folder in /proc, which cannot come to mean another process. It is kept while descriptors are plentiful.
  base::Descriptor process_;
  std::string thread_ = ".";  // a living one, as a folder in `process_`
  Access access_;
};

}  // namespace nexus::collector
