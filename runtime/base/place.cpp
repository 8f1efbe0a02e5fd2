#include "base/place.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <utility>

// The functions here return 0 or an errno value.
namespace nexus::base {
namespace {

// Each step starts from a descriptor, so no link can be swapped in behind a check.
class Walk {
 public:
  Walk(Place& place, int root) : place_(place), root_(root) {}

  int follow(const std::string& path) {
    int error = path.starts_with('/') ? 0 : enter(AT_FDCWD, ".");
    if (error == 0) error = go_on_with(path);
    while (error == 0 && !rest_.empty()) error = step();
    return error;
  }

 private:
  int enter(int folder, const char* name, int flags = 0) {
    const int next = open_at(folder, name, flags | O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (next < 0) return errno;
    place_.folder = Descriptor(next);
    return 0;
  }

  int go_on_with(const std::string& path) {
    rest_ = rest_.empty() ? path : path + "/" + rest_;
    if (rest_.empty()) return ENOENT;
    if (rest_.ends_with('/')) return EISDIR;
    return path.starts_with('/') ? enter(root_, root_ < 0 ? "/" : ".") : 0;
  }

  int step() {
    const size_t slash = rest_.find('/');
    const std::string name = rest_.substr(0, slash);
    rest_.erase(0, slash == std::string::npos ? slash : slash + 1);
    const int folder = place_.folder.get();
    if (name.empty()) return 0;
    if (rest_.empty()) place_.name = name;
    if (name == ".." && root_ >= 0 && is_same_file(status_at(folder), status_at(root_))) return 0;
    // A plain folder, as most steps are, needs no look first.
    if (!rest_.empty() && enter(folder, name.c_str(), O_NOFOLLOW) == 0) return 0;

    Descriptor entry(open_at(folder, name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    if (!entry && errno != ENOENT) return errno;
    if (entry && S_ISLNK(status_at(entry.get()).st_mode)) return follow_link(std::move(entry), name);
    if (rest_.empty()) return 0;
    if (!entry && mkdirat(folder, name.c_str(), ACCESSPERMS) != 0 && errno != EEXIST) return errno;
    entry = {};
    return enter(folder, name.c_str(), O_NOFOLLOW);
  }

  int follow_link(Descriptor link, const std::string& name) {
    constexpr int kMostLinks = 40;
    const int folder = place_.folder.get();
    if (++links_ > kMostLinks) return ELOOP;
    if (is_foreign(status_at(link.get()), folder)) return EACCES;
    if (is_in_proc(folder)) {
      place_.passes_proc = true;
      return rest_.empty() ? 0 : enter(folder, name.c_str());
    }
    char target[PATH_MAX];
    const ssize_t size = readlinkat(link.get(), "", target, sizeof target);
    return size < 0 ? errno : go_on_with(std::string(target, static_cast<size_t>(size)));
  }

  Place& place_;
  int root_;
  std::string rest_;
  int links_ = 0;
};

}  // namespace

int find_place(const std::string& path, Place& place, int root) { return Walk(place, root).follow(path); }

int open_at(int folder, const char* name, int flags, mode_t mode) {
  constexpr int kAttempts = 50;
  for (int attempt = 1;; ++attempt) {
    const int descriptor = openat(folder, name, flags, mode);
    if (descriptor >= 0 || errno != EMFILE || attempt == kAttempts) return descriptor;
    usleep(1000);
  }
}

bool is_in_proc(int folder) {
  struct statfs system{};
  return fstatfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

bool is_foreign(const struct stat& entry, int folder) {
  constexpr mode_t kShared = S_ISVTX | S_IWOTH;
  const struct stat around = status_at(folder);
  return entry.st_mode != 0 && (around.st_mode & kShared) == kShared && entry.st_uid != geteuid() &&
         entry.st_uid != around.st_uid;
}

struct stat status_at(int folder, const std::string& name) {
  struct stat status{};
  fstatat(folder, name.c_str(), &status, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW);
  return status;
}

}  // namespace nexus::base
