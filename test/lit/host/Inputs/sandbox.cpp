// sandbox COMMAND...: runs it under a filter that refuses what Docker's default profile, or an older one, refuses.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

int main(int /*argc*/, char** argv) {
  std::vector<sock_filter> rules = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
  const auto refuse = [&](unsigned call, unsigned error) {
    rules.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error));
  };
  for (const unsigned call : {SYS_perf_event_open, SYS_pidfd_getfd, SYS_pidfd_open, SYS_unshare, SYS_setns,
                              SYS_kcmp, SYS_ptrace, SYS_process_vm_readv, SYS_bpf, SYS_userfaultfd}) {
    refuse(call, EPERM);
  }
  refuse(SYS_clone3, ENOSYS);
  rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter{static_cast<unsigned short>(rules.size()), rules.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
    return 126;
  execvp(argv[1], argv + 1);
  return 127;
}
