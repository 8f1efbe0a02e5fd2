// sandbox docker|gvisor COMMAND...: runs it under a filter that answers system calls as that sandbox does.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <string>
#include <vector>

namespace {

std::vector<sock_filter> rules;

// With an `argument`, only where that one has `value`.
void answer(unsigned call, unsigned error, int argument = -1, unsigned value = 0) {
  const auto place = static_cast<unsigned>(argument < 0 ? 0 : offsetof(seccomp_data, args) + (8L * argument));
  rules.insert(rules.end(),
               {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, place),
                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, argument < 0 ? call : value, 0, 1),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error)});
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const bool is_docker = argv[1] == std::string("docker");
  for (const unsigned call :
       {SYS_perf_event_open, SYS_pidfd_getfd, SYS_pidfd_open, SYS_kcmp, SYS_process_vm_readv})
    answer(call, is_docker ? EPERM : ENOSYS);
  answer(SYS_clone3, ENOSYS);
  if (is_docker) {
    for (const unsigned call : {SYS_unshare, SYS_setns, SYS_ptrace}) answer(call, EPERM);
  } else {
    answer(SYS_close_range, ENOSYS);
    answer(SYS_madvise, EINVAL, 2, MADV_WIPEONFORK);
    // These succeed, and leave the caller's zeros.
    answer(SYS_prlimit64, 0, 1, RLIMIT_SIGPENDING);
    answer(SYS_clock_getres, 0);
  }
  rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter{static_cast<unsigned short>(rules.size()), rules.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
    return 126;
  execvp(argv[2], argv + 2);
  return 127;
}
