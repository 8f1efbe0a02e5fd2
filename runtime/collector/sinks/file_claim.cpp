#include "collector/sinks/file_claim.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <thread>

#include "base/streams.h"
#include "collector/file_pattern.h"

namespace nexus::collector {
namespace {

// The holder may be the collector of a process that has just died, busy with its last write.
constexpr int kTries = 12;

std::string with_pid(const std::string& path, uint32_t pid) {
  const size_t name = path.rfind('/') + 1;
  size_t ending = path.ends_with(".pb.gz") ? path.size() - 6 : path.rfind('.');
  if (ending == std::string::npos || ending <= name) ending = path.size();
  return path.substr(0, ending) + "." + std::to_string(pid) + path.substr(ending);
}

// The same in every process and release, unlike a library's hash.
off_t byte_for(std::string_view name) {
  uint64_t hash = 0;
  for (const char c : name) hash = (hash + static_cast<unsigned char>(c) + 1) * 0x9e37'79b9'7f4a'7c15;
  return static_cast<off_t>(hash >> 2);
}

}  // namespace

std::string FileClaims::claim(std::string_view pattern) {
  std::string path = expand_pattern(pattern, pid_);
  if (base::descriptor_named_by(path)) return path;
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  struct stat status{};
  const bool is_device = stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  if (is_device || path != expand_pattern(pattern, pid_ + 1)) return path;
  for (int i = 0; !forked_ && i < kTries; ++i) {
    if (try_claim(path)) return path;
    // Two processes that met at the same instant part ways by their ids.
    std::this_thread::sleep_for(std::chrono::microseconds(5000 + ((pid_ * 7919U) + (i * pid_)) % 10000));
  }
  return with_pid(path, pid_);
}

bool FileClaims::try_claim(const std::string& path) {
  const std::filesystem::path file(path);
  base::Descriptor& folder = folders_[file.parent_path().string()];
  if (!folder)
    folder = base::Descriptor(open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // A folder can only be locked for reading, so the lock is taken first and rivals are looked for afterwards.
  struct flock lock{F_RDLCK, SEEK_SET, byte_for(file.filename().string()), 1, 0};
  struct flock rival = lock;
  rival.l_type = F_WRLCK;
  if (fcntl(folder.get(), F_OFD_SETLK, &lock) != 0 || fcntl(folder.get(), F_OFD_GETLK, &rival) != 0 ||
      rival.l_type == F_UNLCK) {
    return true;
  }
  lock.l_type = F_UNLCK;
  fcntl(folder.get(), F_OFD_SETLK, &lock);
  return false;
}

}  // namespace nexus::collector
