#include "collector/watcher/targets.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstdlib>
#include <utility>
#include <vector>

#include "collector/watcher/unix_peers.h"

namespace nexus::collector {
namespace {

constexpr int kNoDescriptor = -1;
constexpr std::string_view kSocketLink = "socket:[";

// Their first argument is their only descriptor. That of epoll_wait stands for others, and close has given its own up.
constexpr long kCallsWithDescriptor[] = {
    SYS_read,      SYS_readv,     SYS_pread64,   SYS_preadv,   SYS_preadv2,         SYS_write,
    SYS_writev,    SYS_pwrite64,  SYS_pwritev,   SYS_pwritev2, SYS_recvfrom,        SYS_recvmsg,
    SYS_recvmmsg,  SYS_sendto,    SYS_sendmsg,   SYS_sendmmsg, SYS_connect,         SYS_accept,
    SYS_accept4,   SYS_fsync,     SYS_fdatasync, SYS_syncfs,   SYS_sync_file_range, SYS_fallocate,
    SYS_ftruncate, SYS_flock,     SYS_fcntl,     SYS_ioctl,    SYS_getdents64,      SYS_fstat,
    SYS_lseek,     SYS_readahead, SYS_fadvise64, SYS_vmsplice, SYS_mq_timedreceive, SYS_mq_timedsend};
// aarch64 has only the first of each.
#ifdef SYS_poll
constexpr long kPolls[] = {SYS_ppoll, SYS_poll};
constexpr long kSelects[] = {SYS_pselect6, SYS_select};
#else
constexpr long kPolls[] = {SYS_ppoll};
constexpr long kSelects[] = {SYS_pselect6};
#endif

// poll skips the entries whose descriptor is negative.
int only_polled_descriptor(const ProcessMemory& memory, uint64_t address, uint32_t count) {
  constexpr uint32_t kMostEntries = 64;
  std::vector<pollfd> entries(count <= kMostEntries ? count : 0);
  if (!memory.read_all(address, std::span(entries))) return kNoDescriptor;
  std::erase_if(entries, [](const pollfd& entry) { return entry.fd < 0; });
  const bool is_one =
      !entries.empty() && std::ranges::count(entries, entries[0].fd, &pollfd::fd) == std::ssize(entries);
  return is_one ? entries[0].fd : kNoDescriptor;
}

// The kernel leaves the three sets as they are until the call returns.
int only_selected_descriptor(const ProcessMemory& memory, uint32_t count, std::span<const uint64_t> sets) {
  constexpr uint32_t kMostDescriptors = 65536;
  std::vector<uint64_t> words(count <= kMostDescriptors ? (count + 63) / 64 : 0);
  int found = kNoDescriptor;
  for (const uint64_t set : sets) {
    if (set == 0) continue;
    if (!memory.read_all(set, std::span(words))) return kNoDescriptor;
    for (size_t word = 0; word < words.size(); ++word) {
      for (uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
        const int descriptor = static_cast<int>(word * 64) + std::countr_zero(bits);
        if (std::cmp_greater_equal(descriptor, count)) break;
        if (found != kNoDescriptor && found != descriptor) return kNoDescriptor;
        found = descriptor;
      }
    }
  }
  return found;
}

int awaited_descriptor(const TaskState& seen, const ProcessMemory& memory) {
  const auto is_one_of = [&](std::span<const long> calls) {
    return seen.system_call && std::ranges::count(calls, *seen.system_call) != 0;
  };
  const auto& arguments = seen.arguments;
  if (is_one_of(kCallsWithDescriptor)) return static_cast<int>(arguments[0]);
  if (is_one_of(kPolls))
    return only_polled_descriptor(memory, arguments[0], static_cast<uint32_t>(arguments[1]));
  if (is_one_of(kSelects))
    return only_selected_descriptor(memory, static_cast<uint32_t>(arguments[0]),
                                    std::span(arguments).subspan(1, 3));
  return kNoDescriptor;
}

// A Unix socket has no peer yet while connect waits, and sendto can name another. Empty for any other call.
std::string unix_destination(const TaskState& seen, const ProcessMemory& memory) {
  if (seen.system_call != SYS_connect && seen.system_call != SYS_sendto) return "";
  const size_t first = seen.system_call == SYS_connect ? 1 : 4;
  sockaddr_un address{};
  const size_t size = std::min<size_t>(static_cast<socklen_t>(seen.arguments[first + 1]), sizeof address);
  const bool is_read =
      memory.read_all(seen.arguments[first], std::span(reinterpret_cast<char*>(&address), size));
  return is_read && address.sun_family == AF_UNIX ? path_in(address, size) : "";
}

// Reading the link does not reach the file's own file system, which may hang.
std::string read_descriptor_link(const std::string& path) {
  std::array<char, PATH_MAX> link;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t size = readlink(path.c_str(), link.data(), link.size());
  return {link.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

std::string protocol_at(const std::string& path) {
  std::array<char, 64> name{};
  const bool is_known = getxattr(path.c_str(), "system.sockprotoname", name.data(), name.size() - 1) > 0;
  return is_known ? absl::AsciiStrToLower(name.data()) : "socket";
}

// Another thread may have closed the descriptor during the wait, and opened something else with its number. The kernel
// function that the thread sleeps in shows that, if it serves only files of another type.
bool is_reused(const std::string& path, std::string_view function) {
  const bool is_of_pipe = function.starts_with("pipe_") || function.starts_with("anon_pipe_");
  const bool is_of_socket = function.starts_with("unix_") || function.starts_with("inet_") ||
                            function.starts_with("sk_") || function.starts_with("__skb_");
  // TCP and terminals share this one.
  const bool is_of_stream = function == "wait_woken";
  struct statx status{};
  if (!(is_of_pipe || is_of_socket || is_of_stream) ||
      statx(AT_FDCWD, path.c_str(), AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0)
    return false;
  if (is_of_stream) return S_ISREG(status.stx_mode) || S_ISDIR(status.stx_mode) || S_ISFIFO(status.stx_mode);
  return is_of_pipe ? !S_ISFIFO(status.stx_mode) : !S_ISSOCK(status.stx_mode);
}

// A link that is no path is spelled like "anon_inode:[eventfd]", "anon_inode:inotify" or "pipe:[1234]".
std::string name_of_file(std::string link) {
  constexpr std::string_view kAnonymous = "anon_inode:";
  if (link.starts_with('/')) return link;
  if (!link.starts_with(kAnonymous)) return link.substr(0, link.find(':'));
  std::erase_if(link, [](char letter) { return letter == '[' || letter == ']'; });
  return link.substr(kAnonymous.size());
}

}  // namespace

Target Targets::read(TaskReader& task, bool is_long_wait) {
  const TaskState& seen = task.latest();
  const int descriptor = seen.is_stopped ? kNoDescriptor : awaited_descriptor(seen, memory_);
  if (descriptor < 0) return {};
  const std::string path = proc_.task_path(task.tid(), "fd/" + std::to_string(descriptor));
  const std::string link = read_descriptor_link(path);
  const bool is_socket = link.starts_with(kSocketLink);
  const std::string protocol = is_socket ? protocol_at(path) : "";
  const std::string destination = is_socket ? unix_destination(seen, memory_) : "";
  if (is_reused(path, proc_.read_task_file(task.tid(), "wchan")) || task.has_moved()) return {};
  if (!is_socket) return {name_of_file(link)};
  if (!destination.empty()) return {"unix " + destination};
  // The inode tells the socket from here on, whatever the thread does next.
  const uint64_t inode = std::strtoull(link.c_str() + kSocketLink.size(), nullptr, 10);
  return sockets_.name_of({task.tid(), inode, protocol}, is_long_wait);
}

}  // namespace nexus::collector
