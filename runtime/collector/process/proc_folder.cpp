#include "collector/process/proc_folder.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <fcntl.h>

#include "collector/system/proc_files.h"

namespace nexus::collector {

std::string ProcFolder::path(std::string_view name) const {
  return absl::StrCat("/proc/", proc_pid_, "/", std::string(name));
}

std::string ProcFolder::task_path(uint32_t tid, std::string_view name) const {
  if (proc_pid_ != pid_) {
    if (!proc_tids_.contains(tid)) std::ignore = list_threads();
    // No thread has the number 0, so the path of one that is gone leads nowhere.
    tid = proc_tids_[tid];
  }
  return path(absl::StrCat("task/", tid, "/", std::string(name)));
}

base::Descriptor ProcFolder::open_task_file(uint32_t tid, std::string_view name) const {
  return base::Descriptor(open(task_path(tid, name).c_str(), O_RDONLY | O_CLOEXEC));
}

std::string ProcFolder::read_task_file(uint32_t tid, std::string_view name) const {
  return base::read_whole(open_task_file(tid, name).get());
}

std::vector<uint32_t> ProcFolder::list_threads() const {
  std::vector<uint32_t> tids;
  if (task_folder_ == nullptr) task_folder_.reset(opendir(path("task").c_str()));
  DIR* const folder = task_folder_.get();
  if (folder == nullptr) return tids;
  rewinddir(folder);
  while (const dirent* entry = readdir(folder)) {
    if (uint32_t tid = 0; absl::SimpleAtoi(static_cast<const char*>(entry->d_name), &tid))
      tids.push_back(tid);
  }
  if (!base::are_descriptors_plentiful(dirfd(folder))) task_folder_.reset();
  if (proc_pid_ == pid_) return tids;

  absl::flat_hash_map<uint32_t, uint32_t> own_ids;
  for (const auto& [tid, proc_tid] : std::exchange(proc_tids_, {})) own_ids[proc_tid] = tid;
  for (uint32_t& tid : tids) {
    const uint32_t proc_tid = tid;
    tid = own_ids.contains(proc_tid)
              ? own_ids[proc_tid]
              : static_cast<uint32_t>(
                    status_number(read_proc_status(absl::StrCat(proc_pid_, "/task/", proc_tid)), "NSpid"));
    proc_tids_[tid] = proc_tid;
  }
  std::erase(tids, 0);
  proc_tids_.erase(0);
  return tids;
}

std::string ProcFolder::thread_name(uint32_t tid) const {
  std::string name = is_gone_ ? "" : read_task_file(tid, "comm");
  if (name.ends_with('\n')) name.pop_back();
  return name;
}

}  // namespace nexus::collector
