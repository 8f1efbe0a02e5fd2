#include "collector/system/rights.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>
#include <filesystem>
#include <mutex>
#include <sstream>
#include <thread>

#include "base/system.h"
#include "collector/system/proc_files.h"
#include "wire/family.h"

// libc changes the ids of all threads at once and the capabilities of none, so this file makes the system calls itself.
namespace nexus::collector {
namespace {

constexpr int kRightsSignal = SIGUSR2;
constexpr uint64_t kSetsUser = uint64_t{1} << CAP_SETUID;
constexpr uint64_t kSetsGroup = uint64_t{1} << CAP_SETGID;

// A signal handler may be reading any earlier value, so none is ever freed.
std::atomic<const Rights*> ceiling = nullptr;
thread_local const Rights* acting_as = nullptr;

std::istringstream status_line(std::string_view status, const std::string& key) {
  return std::istringstream(std::string(status_value(status, key)));
}

std::optional<Rights> rights_of_thread(const std::string& folder) {
  return Rights::parse(base::read_whole(folder + "/status").value_or(""));
}

struct Capabilities {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct halves[2] = {};
};

// Never asks for more than the thread is permitted, which would fail as a whole.
bool set_capabilities(uint64_t permitted, uint64_t effective, uint64_t inheritable) {
  Capabilities now;
  syscall(SYS_capget, &now.header, now.halves);
  for (const unsigned half : {0U, 1U}) {
    __user_cap_data_struct& set = now.halves[half];
    set.permitted &= static_cast<uint32_t>(permitted >> (32 * half));
    set.effective = set.permitted & static_cast<uint32_t>(effective >> (32 * half));
    set.inheritable &= static_cast<uint32_t>(inheritable >> (32 * half));
  }
  return syscall(SYS_capset, &now.header, now.halves) == 0;
}

void raise_capabilities() { set_capabilities(UINT64_MAX, UINT64_MAX, UINT64_MAX); }

// Safe in a signal handler, as is the next.
void become(const Rights& rights) {
  raise_capabilities();
  prctl(PR_SET_KEEPCAPS, 1);
  for (unsigned bit = 0; bit < 64; ++bit) {
    if ((rights.bounding >> bit & 1) == 0) prctl(PR_CAPBSET_DROP, bit);
  }
  syscall(SYS_setgroups, rights.groups.size(), rights.groups.data());
  syscall(SYS_setresgid, rights.group.real, rights.group.effective, rights.group.saved);
  syscall(SYS_setresuid, rights.user.real, rights.user.effective, rights.user.saved);
  set_capabilities(rights.permitted, rights.effective, rights.inheritable);
}

bool act_as(const Rights& rights) {
  raise_capabilities();
  prctl(PR_SET_KEEPCAPS, 1);
  const bool has_groups = syscall(SYS_setgroups, rights.groups.size(), rights.groups.data()) == 0 ||
                          rights.groups == ceiling.load()->groups;
  const bool has_group = syscall(SYS_setresgid, -1, rights.file_group, -1) == 0;
  const bool has_user = syscall(SYS_setresuid, -1, rights.file_user, -1) == 0;
  return set_capabilities(UINT64_MAX, rights.effective, UINT64_MAX) && has_groups && has_group && has_user;
}

void on_rights_signal(int /*signal*/) {
  const int error = errno;
  become(*ceiling.load());
  if (acting_as != nullptr) act_as(*acting_as);
  errno = error;
}

class RightsSignalBlocked {
 public:
  RightsSignalBlocked() { change(SIG_BLOCK); }
  ~RightsSignalBlocked() { change(SIG_UNBLOCK); }

 private:
  static void change(int how) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, kRightsSignal);
    pthread_sigmask(how, &set, nullptr);
  }
};

// A thread that is stuck in the kernel follows as it returns. One may be started meanwhile by a thread that has not yet.
void have_threads_follow(const Rights& rights) {
  struct sigaction action{};
  action.sa_handler = on_rights_signal;
  action.sa_flags = SA_RESTART;
  sigaction(kRightsSignal, &action, nullptr);
  constexpr int kMostRounds = 200;
  for (int round = 0, quiet_rounds = 0; round < kMostRounds && quiet_rounds < 2; ++round) {
    ++quiet_rounds;
    std::error_code error;
    for (std::filesystem::directory_iterator task("/proc/self/task", error), end; !error && task != end;
         task.increment(error)) {
      const std::string status = base::read_whole(task->path() / "status").value_or("");
      const std::optional<Rights> held = Rights::parse(status);
      if (!held || (round != 0 && rights.covers(*held) && held->user.real == rights.user.real)) continue;
      // Kernels that emulate Linux may lack NSpid.
      syscall(SYS_tgkill, getpid(),
              status_number(status, status_value(status, "NSpid").empty() ? "Pid" : "NSpid"), kRightsSignal);
      quiet_rounds = 0;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

// It follows once, and keeps no capability; see wire/family.h.
void tell_parent(const Rights& before, const Rights& rights) {
  if ((rights.permitted & kSetsUser) != 0 && rights.user.has(before.user.effective)) return;
  const uint64_t parent = status_number(read_proc_status("self"), "PPid");
  if (base::read_whole("/proc/" + std::to_string(parent) + "/comm") != std::string(wire::kParentName) + "\n")
    return;
  const uint64_t ids = uint64_t{rights.user.effective} << 32 | rights.group.effective;
  sigqueue(getppid(), SIGCHLD, {.sival_ptr = reinterpret_cast<void*>(ids)});
}

// An id that the process has set aside for a while is not given up, so the collector stays with it.
Rights ceiling_for(Rights rights, const Rights& now) {
  if (rights.user.has(now.user.effective)) rights.user.effective = now.user.effective;
  if (rights.group.has(now.group.effective)) rights.group.effective = now.group.effective;
  rights.file_user = rights.user.effective;
  rights.file_group = rights.group.effective;
  rights.effective = rights.permitted &= now.permitted;
  rights.inheritable &= now.inheritable;
  rights.bounding &= now.bounding;
  return rights;
}

}  // namespace

std::optional<Rights> Rights::parse(std::string_view status) {
  Rights rights;
  const auto read_ids = [&](const char* key, Ids& ids, uint32_t& for_files) {
    return static_cast<bool>(status_line(status, key) >> ids.real >> ids.effective >> ids.saved >> for_files);
  };
  if (!read_ids("Uid", rights.user, rights.file_user) || !read_ids("Gid", rights.group, rights.file_group))
    return std::nullopt;
  std::istringstream groups = status_line(status, "Groups");
  for (gid_t id = 0; groups >> id;) rights.groups.push_back(id);
  status_line(status, "CapPrm") >> std::hex >> rights.permitted;
  status_line(status, "CapEff") >> std::hex >> rights.effective;
  status_line(status, "CapInh") >> std::hex >> rights.inheritable;
  status_line(status, "CapBnd") >> std::hex >> rights.bounding;
  return rights;
}

bool Rights::covers(const Rights& other) const {
  return (other.permitted & ~permitted) == 0 && ((permitted & kSetsUser) != 0 || user.has_all(other.user)) &&
         ((permitted & kSetsGroup) != 0 || (group.has_all(other.group) && groups == other.groups));
}

bool Rights::can_be_given_up() const {
  const auto differ = [](const Ids& ids) { return ids.real != ids.effective || ids.real != ids.saved; };
  return permitted != 0 || differ(user) || differ(group);
}

const Rights& own_rights() {
  static const Rights* const first = new Rights(rights_of_thread("/proc/self").value_or(Rights()));
  const Rights* none = nullptr;
  ceiling.compare_exchange_strong(none, first);
  return *ceiling.load();
}

void limit_own_rights(const Rights& rights) {
  static std::mutex& mutex = *new std::mutex;
  static std::deque<Rights>& ceilings = *new std::deque<Rights>;
  const std::scoped_lock lock(mutex);
  const Rights& before = own_rights();
  const Rights wanted = ceiling_for(rights, before);
  if (wanted == before) return;
  tell_parent(before, wanted);
  {
    const RightsSignalBlocked blocked;
    become(wanted);
    const Rights reached = rights_of_thread("/proc/thread-self").value_or(wanted);
    const auto known = std::ranges::find(ceilings, reached);
    ceiling = known != ceilings.end() ? &*known : &ceilings.emplace_back(reached);
  }
  // The program must not reach the descriptors that were opened with the earlier rights.
  prctl(PR_SET_DUMPABLE, 0);
  have_threads_follow(own_rights());
}

ActingAs::ActingAs(const Rights& rights) {
  const Rights& own = own_rights();
  if (own.user.effective == rights.file_user && own.group.effective == rights.file_group &&
      own.groups == rights.groups && (own.effective & ~rights.effective) == 0) {
    return;
  }
  const RightsSignalBlocked blocked;
  acting_as = changed_to_ = &rights;
  succeeded_ = act_as(rights) || rights.covers(own);
}

ActingAs::~ActingAs() {
  if (changed_to_ == nullptr) return;
  const int error = errno;
  const RightsSignalBlocked blocked;
  acting_as = nullptr;
  become(own_rights());
  errno = error;
}

}  // namespace nexus::collector
