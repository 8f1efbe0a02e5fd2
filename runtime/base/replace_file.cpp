#include "base/replace_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "base/streams.h"
#include "base/system.h"

// The functions here return 0 or an errno value.
namespace nexus::base {
namespace {

namespace fs = std::filesystem;

int result_of(bool succeeded) { return succeeded ? 0 : errno; }

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

int write_in_place(const fs::path& path, std::string_view content) {
  // Opening /dev/stdout anew fails for a socket, and gives a file a second offset.
  if (const std::optional<int> own = descriptor_named_by(path)) return write_all(*own, content);
  const Descriptor file(open_for_writing(path, O_APPEND));
  return file ? write_all(file.get(), content) : errno;
}

class Replacement {
 public:
  Replacement(fs::path path, std::string_view content, std::optional<mode_t> mode)
      : path_(std::move(path)),
        temporary_(folder_of(path_) / (".nexus-" + std::to_string(syscall(SYS_gettid)) + ".tmp")),
        content_(content),
        mode_(mode) {}

  // The file has no name until it is complete, so even a kill leaves nothing behind. The result is absent
  // where the file system has no unnamed files.
  [[nodiscard]] std::optional<int> through_unnamed_file() const {
    const int descriptor = open(folder_of(path_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) return std::nullopt;
    const std::string source = path_of_descriptor(descriptor);
    const auto link_as = [&](const fs::path& name) {
      return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    const int error = fill(descriptor);
    // A link cannot replace a file, so then it takes a second step.
    const bool settled = error != 0 || link_as(path_);
    const bool staged = !settled && link_as(temporary_);
    close(descriptor);
    if (settled) return error;
    if (staged) return publish(0);
    return std::nullopt;
  }

  int through_named_file() {
    int descriptor = -1;
    // Processes in different containers can share a folder and an id.
    while ((descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)) < 0) {
      if (errno != EEXIST) return errno;
      temporary_ += "~";
    }
    const int error = fill(descriptor);
    const int closed = result_of(close(descriptor) == 0);
    return publish(error != 0 ? error : closed);
  }

 private:
  [[nodiscard]] int fill(int descriptor) const {
    if (mode_) fchmod(descriptor, *mode_);
    return write_all(descriptor, content_);
  }

  [[nodiscard]] int publish(int error) const {
    if (error == 0) error = result_of(std::rename(temporary_.c_str(), path_.c_str()) == 0);
    if (error != 0) unlink(temporary_.c_str());
    return error;
  }

  fs::path path_;
  fs::path temporary_;
  std::string_view content_;
  std::optional<mode_t> mode_;  // of the file that is replaced
};

int replace(const fs::path& path, std::string_view content) {
  std::optional<mode_t> mode;
  if (struct stat status{}; lstat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode)) return write_in_place(path, content);
    mode = status.st_mode & ACCESSPERMS;
  } else {
    if (!path.has_filename()) return path.empty() ? ENOENT : EISDIR;
    std::error_code error;
    fs::create_directories(folder_of(path), error);
    if (error) return error.value();
  }
  Replacement replacement(path, content, mode);
  const std::optional<int> error = replacement.through_unnamed_file();
  return error ? *error : replacement.through_named_file();
}

}  // namespace

absl::Status replace_file(const std::string& path, std::string_view content) {
  const int error = replace(follow_links(path), content);
  return error == 0 ? absl::OkStatus() : absl::UnavailableError(cannot_write(path, error));
}

}  // namespace nexus::base
