// A process's folder in /proc. Threads go by the ids that the program itself sees, also where /proc belongs to an
// outer PID namespace.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <dirent.h>

#include <memory>
#include <vector>

#include "base/system.h"

namespace nexus::collector {

class ProcFolder {
 public:
  // `proc_pid` is the folder's name, and `pid` the id that the process sees.
  ProcFolder(uint32_t pid, uint32_t proc_pid) : pid_(pid), proc_pid_(proc_pid) {}

  [[nodiscard]] uint32_t pid() const { return pid_; }
  [[nodiscard]] std::string path(std::string_view name) const;
  [[nodiscard]] std::string task_path(uint32_t tid, std::string_view name) const;
  [[nodiscard]] base::Descriptor open_task_file(uint32_t tid, std::string_view name) const;
  // The text is empty if the thread is gone, and so is the name.
  [[nodiscard]] std::string read_task_file(uint32_t tid, std::string_view name) const;
  [[nodiscard]] std::string thread_name(uint32_t tid) const;
  [[nodiscard]] std::vector<uint32_t> list_threads() const;

  // After a death or an exec, the folder may describe another program.
  void note_gone() { is_gone_ = true; }
  [[nodiscard]] bool is_gone() const { return is_gone_; }

 private:
  uint32_t pid_;
  uint32_t proc_pid_;
  bool is_gone_ = false;
  mutable std::unique_ptr<DIR, int (*)(DIR*)> task_folder_{
      nullptr, closedir};                                      // opening it costs more than listing it
  mutable absl::flat_hash_map<uint32_t, uint32_t> proc_tids_;  // by the program's ids, if the two differ
};

}  // namespace nexus::collector
