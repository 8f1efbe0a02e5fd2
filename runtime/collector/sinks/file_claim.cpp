#include "collector/sinks/file_claim.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "collector/system/file_pattern.h"

namespace nexus::collector {
namespace {

// A collector takes a moment to learn that its process has died, and longer for the last write.
constexpr uint64_t kWaitForRunning = 100 * base::kMillisecond;
constexpr uint64_t kWaitForWriting = 2 * base::kSecond;
// Whoever can read a folder can lock all of it.
constexpr unsigned kMostLockedNames = 8;
// The bytes for running processes lie below this, and those for unfinished files above.
constexpr off_t kWritingBytes = off_t{1} << 62;

std::string with_infix(const std::string& path, const std::string& infix) {
  const size_t name = path.rfind('/') + 1;
  size_t ending = path.ends_with(".pb.gz") ? path.size() - 6 : path.rfind('.');
  if (ending == std::string::npos || ending <= name) ending = path.size();
  return path.substr(0, ending) + infix + path.substr(ending);
}

bool is_stream(const base::Place& place) {
  const struct stat there = base::status_at(place.folder.get(), place.name);
  return there.st_mode != 0 && !S_ISREG(there.st_mode) && !base::is_foreign(there, place.folder.get());
}

// The same in every process and release, unlike a library's hash.
off_t byte_for(std::string_view name) {
  uint64_t hash = 0;
  for (const char c : name) hash = (hash + static_cast<unsigned char>(c) + 1) * 0x9e37'79b9'7f4a'7c15;
  return static_cast<off_t>(hash >> 2);
}

void set_lock(int folder, short type, off_t start, off_t length = 1) {
  struct flock lock{type, SEEK_SET, start, length, 0};
  fcntl(folder, F_OFD_SETLK, &lock);
}

bool has_rival(int folder, off_t byte) {
  struct flock lock{F_WRLCK, SEEK_SET, byte, 1, 0};
  return fcntl(folder, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

// A folder can only be locked for reading, so the lock is taken first and rivals are looked for afterwards.
bool await_turn(int folder, off_t running, off_t writing) {
  for (const uint64_t start_ns = base::now_ns();;) {
    set_lock(folder, F_RDLCK, writing);
    const bool is_alone = !has_rival(folder, writing);
    const bool is_running = has_rival(folder, running);
    if (is_alone && !is_running) return true;
    if (base::now_ns() - start_ns > (is_running ? kWaitForRunning : kWaitForWriting)) return false;
    set_lock(folder, F_UNLCK, writing);
    // Two that met at the same instant part ways by chance.
    std::this_thread::sleep_for(std::chrono::microseconds(1000 + (base::now_ns() * 7919 % 4001)));
  }
}

}  // namespace

Claim& FileClaims::claim(std::string_view pattern, int root) {
  const std::string path = expand_pattern(pattern, setup_.pid);
  const bool has_pid = path != expand_pattern(pattern, setup_.pid + 1);
  Claim& claim = claims_.emplace_back(Claim{path});
  base::Place place;
  const int error = base::find_place(path, place, root);
  if (error == 0 && is_stream(place)) return claim;
  place = {};
  if (!has_pid && setup_.forked == 0 && error == 0 && try_claim(claim, root)) return claim;

  const std::string own = has_pid ? path : with_infix(path, absl::StrCat(".", setup_.pid));
  for (unsigned number = 1, locked = 0; locked < kMostLockedNames; ++number) {
    claim = {number == 1 ? own : with_infix(own, absl::StrCat(".", number))};
    if (try_claim(claim, root) || claim.error != 0) break;
    if (base::status_at(claim.folder, claim.name).st_mode == 0) ++locked;
  }
  if (claim.error != 0 && error != 0) claim = {path, error};
  return claim;
}

bool FileClaims::try_claim(Claim& claim, int root) {
  base::Place place;
  claim.error = base::find_place(claim.path, place, root);
  if (claim.error != 0) return false;
  const int folder = claim.folder = keep_open(place);
  claim.name = place.name;
  const auto [entry, is_new] = is_own_.try_emplace({folder, place.name}, false);
  if (!is_new) return false;

  const off_t running = byte_for(place.name);
  const bool has_turn = await_turn(folder, running, kWritingBytes + (running >> 1));
  set_lock(folder, F_RDLCK, running);
  const struct stat there = base::status_at(folder, place.name);
  // In a folder like /tmp only root can replace another user's file.
  if (base::is_foreign(there, folder) && (geteuid() != 0 || !S_ISREG(there.st_mode))) return false;
  return entry->second = has_turn && (there.st_size == 0 || lifetime_.began_after(there));
}

// A folder that may not be read cannot be locked, and then only the dates decide.
int FileClaims::keep_open(const base::Place& place) {
  const struct stat status = base::status_at(place.folder.get());
  base::Descriptor& folder = folders_[{status.st_dev, status.st_ino}];
  for (const int access : {O_RDONLY, O_PATH}) {
    if (!folder)
      folder = base::Descriptor(base::open_at(place.folder.get(), ".", access | O_DIRECTORY | O_CLOEXEC));
  }
  return folder.get();
}

void FileClaims::date_files() {
  for (const Claim& claim : claims_) {
    if (claim.inode != 0 && base::status_at(claim.folder, claim.name).st_ino == claim.inode)
      lifetime_.date(claim.folder, claim.name);
  }
  for (const auto& [place, is_own] : is_own_) {
    if (!is_own) lifetime_.extend(place.first, place.second);
  }
}

void FileClaims::end_running() {
  for (const auto& [identity, folder] : folders_) set_lock(folder.get(), F_UNLCK, 0, kWritingBytes);
}

void FileClaims::end_writing() {
  for (const auto& [identity, folder] : folders_) set_lock(folder.get(), F_UNLCK, 0, 0);
}

}  // namespace nexus::collector
