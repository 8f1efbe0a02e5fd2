#include "collector/recording/time_measure.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace nexus::collector {
namespace {

std::string why_sleeps_are_hidden() {
  if (access("/proc/self/syscall", F_OK) != 0)
    return "this kernel, like gVisor, does not tell where threads sleep";
  int yama_scope = 0;
  std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> yama_scope;
  if (yama_scope > 1) return "Yama hides where threads sleep; use sysctl kernel.yama.ptrace_scope=1";
  return "the program is not dumpable, as after dropping root, so the kernel hides where its threads sleep; "
         "start it as its final user, or let it call prctl(PR_SET_DUMPABLE, 1)";
}

}  // namespace

void TimeMeasure::weigh(const Sample& sample, Values& values) {
  const bool is_running = sample.activity == Activity::Running;
  const uint64_t finest = is_running ? status_.finest_period_ns : 0;
  const uint64_t period = std::max(base::kSecond / hz_, finest);
  const uint64_t ns = values[kTime];
  int64_t& uncounted = uncounted_ns_[is_running ? 0 : 1];
  const bool thins = period > std::max(status_.period_ns, finest);
  uint64_t count = 1;
  // An ordinary sample counts once, also where its period is a little off the nominal one.
  if (thins || sample.observations == 0 || ns * 4 <= period * 3 || ns * 4 >= period * 5) {
    // A random threshold keeps the samples that are left out from falling in step with the program.
    const auto rounding = static_cast<int64_t>(thins ? random_() % period : period / 2);
    uncounted += static_cast<int64_t>(ns);
    count = static_cast<uint64_t>(std::max<int64_t>(uncounted + rounding, 0)) / period;
    uncounted -= static_cast<int64_t>(count * period);
  }
  const uint64_t weight_ns = thins ? count * period : ns;
  values[kSampleCount] = count;
  values[kTime] = weight_ns;
  if (weight_ns == 0) return;

  total_ns_ += weight_ns;
  const Stack* stack = sample.context.stack.get();
  if (sample.remainder > Remainder::Lost) unsampled_ns_[sample.remainder] += weight_ns;
  if (stack != nullptr && stack->root == Stack::Root::Incomplete) {
    incomplete_ns_ += weight_ns;
    if (stack->frames.empty()) unreadable_ns_ += weight_ns;
  }
  if (sample.contention != nullptr) note_chain(*sample.contention, weight_ns);
  values[kObservations] = sample.observations;
}

void TimeMeasure::note_chain(const Contention& contention, uint64_t ns) {
  if (contention.chain.empty()) return;
  const Holder& last = contention.chain.back();
  if (last.stack.root == Stack::Root::Unsampled && !last.waits_for_cpu)
    unsampled_ns_[last.is_waker ? Remainder::UnseenWaker : Remainder::UnseenHolder] += ns;
}

void TimeMeasure::count_kept(uint64_t observations, uint64_t ns) {
  if (ns == 0) return;
  Observed& observed = observed_[std::max(period_ns(), status_.period_ns)];
  observed.count += observations;
  observed.ns += ns;
}

// Where the rate has changed, the profile states the steady one that would have been as noisy. That is one over the mean
// period, with each stretch weighted by its time.
void TimeMeasure::add_rate(Remarks& remarks) const {
  uint64_t observations = 0;
  double ns = 0;
  double reached = 0;
  double aimed = 0;
  for (const auto& [period, observed] : observed_) {
    const auto weight = static_cast<double>(observed.ns);
    observations += observed.count;
    ns += weight;
    reached += weight * weight / static_cast<double>(std::max<uint64_t>(observed.count, 1));
    aimed += weight * static_cast<double>(period);
  }
  if (observations == 0) return;
  remarks.rate_hz = std::llround(base::kSecond * ns / reached);
  const uint64_t aimed_hz = std::llround(base::kSecond * ns / aimed);
  const bool is_coarse = status_.finest_period_ns > observed_.begin()->first;
  if (observations < (is_coarse ? 1 : 20) || remarks.rate_hz * 10 >= aimed_hz * 9) return;
  remarks.notes.push_back(absl::StrCat("reached ", remarks.rate_hz, " of ", aimed_hz, " Hz: ",
                                       is_coarse ? status_.why_coarse
                                                 : "time in the kernel and in brief threads is sampled less "
                                                   "often, as are threads that switch often"));
}

std::string TimeMeasure::explain(Remainder remainder) const {
  const std::string signal = absl::StrCat("signal ", status_.signal);
  if (status_.stack_size_from_outside != 0 && remainder < Remainder::Kernel)
    return "threads ran for too short a time to be sampled; raise hz";
  if (status_.is_confined && remainder != Remainder::Kernel)
    return "the program's seccomp filter forbids the system calls of a sample; allow rt_sigreturn, "
           "rt_sigprocmask, clock_gettime and timer_settime";
  switch (remainder) {
    case Remainder::Kernel:
      return "it is time in the kernel, which this user may not sample; use sudo, or sysctl "
             "kernel.perf_event_paranoid=1";
    case Remainder::OtherCpu:
      return "threads moved to CPUs that they could not use before; record for longer, and if the share "
             "stays, raise ulimit -l and -n";
    case Remainder::Throttled:
      return "the kernel throttled the sampling; lower hz, or raise sysctl kernel.perf_event_max_sample_rate";
    case Remainder::SignalBlocked:
      return "some threads block " + signal + "; unblock it, or choose another with signal=";
    case Remainder::SignalTaken:
      return signal +
             " does not reach Nexus on some threads; if the program handles it, choose another with signal=";
    case Remainder::BriefThreads:
      return "threads ended before a signal could reach them; keep them in a pool, or annotate the function "
             "that they run";
    case Remainder::UnseenSleep:
      return "some sleeps fell between two samples; raise hz, or leave a core free for Nexus";
    case Remainder::UnseenHolder:
      return "some threads were never sampled while they held a lock; raise hz or run longer, and check "
             "that they do not block " +
             signal;
    case Remainder::UnseenWaker:
      return "threads that ended waits were not sampled during them; raise hz, and check that they do not "
             "block " +
             signal;
    case Remainder::BeforeTakeover:
      return "a child of fork is sampled only from its first profiled call, or after 10 ms of CPU time; call "
             "a profiled function as it starts";
    default:
      return "some threads got no signal before they ended, as in a last system call or destructor; see that "
             "they do not block " +
             signal;
  }
}

Remarks TimeMeasure::remarks() const {
  Remarks remarks;
  if (total_ns_ == 0 && !status_.why_off.empty()) remarks.notes.push_back(status_.why_off);
  add_rate(remarks);
  if (status_.in_lockstep_ns > total_ns_ / 50 && total_ns_ != 0) {
    remarks.notes.push_back(
        "shares may be far off: a thread runs in step with the kernel's tick, and could not be sampled "
        "between ticks; allow perf events (`nexus doctor` says how)");
  }
  const auto largest =
      std::ranges::max_element(unsampled_ns_, {}, [](const auto& entry) { return entry.second; });
  if (largest != unsampled_ns_.end()) remarks.why_unsampled = explain(largest->first);
  if (unreadable_ns_ > incomplete_ns_ / 2) remarks.why_incomplete = why_sleeps_are_hidden();
  if (status_.stack_size_from_outside != 0) {
    remarks.why_incomplete = absl::StrCat("a sample holds only ", status_.stack_size_from_outside >> 10,
                                          " KB of the stack, or some code has no unwind tables; `nexus run` "
                                          "follows deeper stacks of a dynamic program");
  }
  return remarks;
}

}  // namespace nexus::collector
