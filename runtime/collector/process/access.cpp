#include "collector/process/access.h"

#include <absl/strings/match.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <mutex>

#include "base/place.h"

namespace nexus::collector {
namespace {

// The processes that the collector serves, the oldest first.
struct Served {
  std::mutex mutex;
  std::list<std::pair<const AccessWatch*, Rights>> processes;

  auto find(const AccessWatch* watch) {
    return std::ranges::find(processes, watch, [](const auto& each) { return each.first; });
  }

  // Where two have become different users, the collector stays with the older.
  void limit_collector() {
    const Rights* most = nullptr;
    for (const auto& [watch, rights] : processes) {
      if (most == nullptr || (rights.covers(*most) && !most->covers(rights))) most = &rights;
    }
    if (most != nullptr && own_rights().can_be_given_up()) limit_own_rights(*most);
  }
};

Served& served() {
  static Served& all = *new Served;
  return all;
}

// Another mount namespace may have the same folder for its root, with other mounts below it.
std::optional<RootFolder> identify_root(int from, const std::string& path) {
  struct statx status{};
  if (statx(from, path.c_str(), 0, STATX_INO | STATX_MNT_ID, &status) != 0) return std::nullopt;
  return RootFolder{
      {}, status.stx_mnt_id, uint64_t{status.stx_dev_major} << 32 | status.stx_dev_minor, status.stx_ino};
}

bool is_in_other_user_namespace(int process) {
  static const struct stat own = [] {
    struct stat status{};
    stat("/proc/self/ns/user", &status);
    return status;
  }();
  struct stat other{};
  return own.st_mode != 0 && fstatat(process, "ns/user", &other, 0) == 0 && !base::is_same_file(own, other);
}

base::Descriptor open_process_folder(const ProcFolder& proc) {
  return base::Descriptor(open(proc.path("").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
}

std::string status_in(int process, const std::string& thread) {
  const base::Descriptor file(openat(process, (thread + "/status").c_str(), O_RDONLY | O_CLOEXEC));
  const std::string status = file ? base::read_whole(file.get()) : "";
  // A first thread that has ended keeps the rights of that moment.
  return absl::StrContains(status, "\nState:\tZ") ? "" : status;
}

}  // namespace

AccessWatch::AccessWatch(const ProcFolder& proc)
    : proc_(proc),
      process_(open_process_folder(proc)),
      access_{own_rights(),
              std::make_shared<RootFolder>(identify_root(AT_FDCWD, "/").value_or(RootFolder{}))} {
  if (std::optional<Rights> first = read_rights()) access_.rights = *std::move(first);
  look_at_root();
  const std::scoped_lock lock(served().mutex);
  served().processes.emplace_back(this, access_.rights);
}

AccessWatch::~AccessWatch() {
  const std::scoped_lock lock(served().mutex);
  served().processes.erase(served().find(this));
  served().limit_collector();
}

std::optional<Rights> AccessWatch::read_rights() {
  std::optional<Rights> rights = Rights::parse(status_in(process_.get(), thread_));
  std::error_code error;
  if (!rights) {
    for (std::filesystem::directory_iterator task(proc_.path("task"), error), end;
         !rights && !error && task != end; task.increment(error)) {
      thread_ = "task/" + task->path().filename().string();
      rights = Rights::parse(status_in(process_.get(), thread_));
    }
  }
  // Its capabilities there mean nothing here, but with them it may still become another user.
  if (rights && rights->permitted != 0 && is_in_other_user_namespace(process_.get())) {
    rights->permitted &= access_.rights.permitted & (1U << CAP_SETUID | 1U << CAP_SETGID);
    rights->effective = 0;
  }
  return rights;
}

void AccessWatch::look_at_root() {
  const std::string link = thread_ + "/root";
  std::optional<RootFolder> root = identify_root(process_.get(), link);
  const RootFolder& known = *access_.root;
  if (root && (root->mount != known.mount || root->device != known.device || root->inode != known.inode)) {
    root->folder = base::Descriptor(openat(process_.get(), link.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (root->folder) access_.root = std::make_shared<RootFolder>(*std::move(root));
  }
  if (!base::are_descriptors_plentiful(process_.get())) process_ = {};
}

// A program changes its root before it gives up its rights, so those are read first.
const Access& AccessWatch::look() {
  if (!process_) process_ = open_process_folder(proc_);
  if (access_.rights.can_be_given_up()) {
    std::optional<Rights> now = read_rights();
    if (now && access_.rights.covers(*now)) access_.rights = *std::move(now);
  }
  look_at_root();
  return access_;
}

void AccessWatch::limit_collector() {
  const std::scoped_lock lock(served().mutex);
  served().find(this)->second = access_.rights;
  served().limit_collector();
}

}  // namespace nexus::collector
