#include "collector/session/family.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <system_error>
#include <thread>

#include "collector/session/process_context.h"
#include "collector/session/session.h"
#include "collector/session/shortages.h"
#include "collector/system/log.h"
#include "collector/system/threads.h"
#include "wire/run_messages.h"

namespace nexus::collector {
namespace {

constexpr size_t kMostChildren = 1024;
// A collector that a child has started waits this long for the next child of the same parent.
constexpr int kLingerMs = 1000;

using Descriptors = std::array<base::Descriptor, wire::kJoinDescriptors>;

rlim_t own_limit(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

// All are empty unless the whole message has come.
Descriptors receive_descriptors(int connection) {
  const timeval patience{1, 0};
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int) * wire::kJoinDescriptors)] = {};
  uint8_t carried = 0;
  iovec data{&carried, 1};
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  message.msg_control = control;
  message.msg_controllen = sizeof control;
  const cmsghdr* rights =
      recvmsg(connection, &message, MSG_CMSG_CLOEXEC) >= 0 ? CMSG_FIRSTHDR(&message) : nullptr;
  if (rights == nullptr || rights->cmsg_type != SCM_RIGHTS) return {};

  std::vector<base::Descriptor> received;
  for (size_t offset = 0; CMSG_LEN(offset) < rights->cmsg_len; offset += sizeof(int)) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights) + offset, sizeof number);
    received.emplace_back(number);
  }
  Descriptors descriptors;
  if (std::popcount(carried) != std::ssize(received)) return descriptors;
  for (size_t place = 0, next = 0; place < descriptors.size(); ++place) {
    if ((carried >> place & 1) != 0) descriptors[place] = std::move(received[next++]);
  }
  return descriptors;
}

base::Descriptor open_run_messages(const wire::Setup& setup) {
  if (setup.run_folder[0] == '\0') return {};
  const std::string path = std::string(setup.run_folder) + "/" + wire::kMessagesFile;
  return base::Descriptor(open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
}

}  // namespace

void Family::run(Link& founder, ProcessFiles files, base::Descriptor trace) {
  const LifeSign life(founder.header());
  Host host(founder.memory());
  const wire::Setup& setup = host.setup;
  if (setup.log != 0) enable_log();
  const auto parent = static_cast<pid_t>(setup.parent_pid);
  const base::Descriptor parents_life = parent != 0 ? open_process(parent) : base::Descriptor();
  founder.watch(static_cast<pid_t>(setup.pid));
  if (host.memory.listens()) requests_ = std::make_unique<RequestQueue>(code_.names);
  {
    Session session(host, std::move(files), std::move(trace), code_, requests_.get());
    if (requests_ != nullptr) server_.emplace(setup, *requests_);
    add_member(setup.proc_pid);
    open_to_children(host);
    session.run(founder);
  }

  sign_off(setup.proc_pid);
  std::unique_lock lock(mutex_);
  for (bool is_needed = true; is_needed;) {
    changed_.wait(lock, [this] { return members_.empty(); });
    const uint64_t arrivals = arrivals_;
    lock.unlock();
    if (socket_ && parent != 0 && !server_) has_died(parent, parents_life.get(), kLingerMs);
    lock.lock();
    is_needed = arrivals_ != arrivals;
  }
  // The lock keeps any more from joining. The other threads cannot be joined, and nothing is left to save.
  if (server_) server_->end();
  await_late_lines();
  _exit(0);
}

// A shortage ends the whole collector, so under a limit on address space each process keeps to its own.
void Family::open_to_children(const Host& founder) {
  founders_ = &founder.setup;
  if (founders_->family.name == 0 || is_emulated(founder.setup) || own_limit(RLIMIT_AS) != RLIM_INFINITY)
    return;
  base::Descriptor listener(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  sockaddr_un address{};
  const socklen_t size = wire::family_address(founders_->family, geteuid(), address);
  context_ = process_context_of(founder);
  if (context_.empty() || bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return;
  }
  socket_ = std::move(listener);
  if (!start_small_thread([this] { accept_children(); })) socket_ = {};
}

void Family::accept_children() {
  // Each child holds a copy until it has a session.
  const std::shared_ptr<void> starting = std::make_shared<char>();
  for (;;) {
    base::Descriptor connection(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!connection) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    ucred peer{};
    socklen_t size = sizeof peer;
    // Those who are here already need descriptors for their threads and libraries.
    if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        (peer.uid != geteuid() && requests_ == nullptr) ||
        static_cast<rlim_t>(connection.get()) > own_limit(RLIMIT_NOFILE) / 2 ||
        !has_data_for_sessions(static_cast<size_t>(starting.use_count()))) {
      continue;
    }
    try {
      std::thread(&Family::serve_child, this, std::move(connection), peer.pid, starting).detach();
    } catch (const std::system_error&) {
      log("no thread for a child");
    }
  }
}

// A child shares much more than files with a collector that does not listen, and so must have the context of the founder. One
// that listens takes every child whose rights it can take on. It looks into /proc with its own, so the id must be true.
bool Family::may_join(const Host& child, pid_t pid) const {
  const wire::Setup& setup = child.setup;
  if (setup.family != founders_->family || setup.pid != static_cast<uint32_t>(pid) ||
      (founders_->proc_pid == founders_->pid && setup.proc_pid != setup.pid) ||
      (setup.run_folder[0] != '\0' && std::strcmp(setup.run_folder, founders_->run_folder) != 0)) {
    return false;
  }
  const std::string context = process_context_of(child);
  if (context.empty() || (requests_ == nullptr && context != context_)) return false;
  if (own_rights() == first_rights_) return true;
  const std::optional<Rights> rights =
      Rights::parse(base::read_whole(child.proc.path("status")).value_or(""));
  return rights && own_rights().covers(*rights);
}

bool Family::enrol(const Host& child) {
  const std::scoped_lock lock(mutex_);
  uint32_t undecided = 0;
  if (members_.size() > kMostChildren ||
      !child.memory.header().collector_pid.compare_exchange_strong(undecided, getpid()))
    return false;
  add_member(child.setup.proc_pid);
  ++arrivals_;
  return true;
}

void Family::add_member(uint32_t proc_pid) {
  if (server_ && members_.empty()) server_->add_heir(proc_pid);
  members_.push_back(proc_pid);
}

void Family::sign_off(uint32_t proc_pid) {
  const std::scoped_lock lock(mutex_);
  const bool was_oldest = members_.front() == proc_pid;
  members_.erase(std::ranges::find(members_, proc_pid));
  if (server_ && was_oldest && !members_.empty()) server_->add_heir(members_.front());
  changed_.notify_all();
}

void Family::serve_child(base::Descriptor connection, pid_t pid, std::shared_ptr<void> starting) {
  Descriptors given = receive_descriptors(connection.get());
  const std::shared_ptr<Link> link = Link::open(std::exchange(given[wire::kJoinMemory], {}).get());
  if (link == nullptr || link->flaw() != nullptr) return;
  Host host(link->memory());
  if (!may_join(host, pid) || !enrol(host)) return;
  const LifeSign life(link->header());
  // The child now sets itself up, beside this thread. It waits for the first turn before its own code goes on.
  connection = base::Descriptor();
  base::Descriptor& errors = given[wire::kJoinStderr];
  if (!errors) errors = open_run_messages(host.setup);
  if (!errors) errors = base::Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  speak_to(errors.get());
  try {
    link->watch(pid);
    Session session(host, {std::move(given[wire::kJoinMaps]), std::move(given[wire::kJoinProgramMemory])},
                    std::move(given[wire::kJoinTrace]), code_, requests_.get());
    starting = nullptr;
    session.run(*link);
  } catch (const std::system_error&) {
    say("nothing is recorded, as the collector cannot serve this process: " +
        std::string(name_shortage(EAGAIN)));
    link->header().refused.store(wire::kRefused);
  }
  sign_off(host.setup.proc_pid);
}

}  // namespace nexus::collector
