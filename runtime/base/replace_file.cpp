#include "base/replace_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <optional>

#include "base/readers.h"
#include "base/streams.h"

// The functions here return 0 or an errno value.
namespace nexus::base {
namespace {

int result_of(bool succeeded) { return succeeded ? 0 : errno; }

class Replacement {
 public:
  Replacement(const Place& place, const Content& content, const struct stat& old)
      : folder_(place.folder.get()),
        name_(place.name.c_str()),
        temporary_(".nexus-" + std::to_string(syscall(SYS_gettid)) + ".tmp"),
        bytes_(content.bytes),
        mode_(widest_mode(content.quoted, folder_)),
        keeps_mode_(S_ISREG(old.st_mode) && !is_foreign(old, folder_)) {
    mode_ &= keeps_mode_ ? old.st_mode : DEFFILEMODE;
  }

  // The file has no name until it is complete, so even a kill leaves nothing behind. The result is absent
  // where the file system has no unnamed files.
  [[nodiscard]] std::optional<int> through_unnamed_file(Descriptor& file) const {
    file = Descriptor(open_at(folder_, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode_));
    if (!file) return std::nullopt;
    const std::string source = path_of_descriptor(file.get());
    const auto link_as = [&](const char* name) {
      return linkat(AT_FDCWD, source.c_str(), folder_, name, AT_SYMLINK_FOLLOW) == 0;
    };
    if (const int error = fill(file.get()); error != 0 || link_as(name_)) return error;
    // A link cannot replace a file, so then it takes a second step.
    if (link_as(temporary_.c_str())) return publish(0);
    return std::nullopt;
  }

  int through_named_file(Descriptor& file) {
    // Processes in different containers can share a folder and an id.
    for (file = {}; !file; temporary_ += file ? "" : "~") {
      file = Descriptor(open_at(folder_, temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode_));
      if (!file && errno != EEXIST) return errno;
    }
    const int error = fill(file.get());
    // Network file systems report a full disk only as a descriptor is closed.
    const int copy = dup(file.get());
    const int closed = result_of(copy < 0 || close(copy) == 0);
    return publish(error != 0 ? error : closed);
  }

 private:
  [[nodiscard]] int fill(int descriptor) const {
    if (keeps_mode_) fchmod(descriptor, mode_);
    return write_all(descriptor, bytes_);
  }

  [[nodiscard]] int publish(int error) const {
    if (error == 0) error = result_of(renameat(folder_, temporary_.c_str(), folder_, name_) == 0);
    if (error != 0) unlinkat(folder_, temporary_.c_str(), 0);
    return error;
  }

  int folder_;
  const char* name_;
  std::string temporary_;
  std::string_view bytes_;
  mode_t mode_;
  bool keeps_mode_;  // of the file that is replaced, whatever the umask
};

// Opening /dev/stdout anew fails for a socket, and gives a file a second offset.
int write_or_replace(const std::string& path, const Content& content) {
  Place place;
  if (const int error = find_place(path, place); error != 0) return error;
  const std::optional<int> own = place.passes_proc ? descriptor_named_by(path) : std::nullopt;
  Descriptor made;
  return own ? write_all(*own, content.bytes) : replace_at(place, content, made);
}

}  // namespace

int replace_at(const Place& place, const Content& content, Descriptor& made) {
  const struct stat old = status_at(place.folder.get(), place.name);
  if (old.st_mode != 0 && !S_ISREG(old.st_mode)) {
    const Descriptor stream(open_for_writing(place, O_APPEND));
    return stream ? write_all(stream.get(), content.bytes) : errno;
  }
  Replacement replacement(place, content, old);
  const std::optional<int> error = replacement.through_unnamed_file(made);
  return error ? *error : replacement.through_named_file(made);
}

absl::Status replace_file(const std::string& path, const Content& content) {
  const int error = write_or_replace(path, content);
  return error == 0 ? absl::OkStatus() : absl::UnavailableError(cannot_write(path, error));
}

}  // namespace nexus::base
