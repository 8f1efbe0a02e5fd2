#include "collector/sources/blocked_threads.h"

#include <algorithm>
#include <utility>

#include "collector/accounting/arithmetic.h"
#include "collector/process/task_status.h"
#include "collector/sources/perf_event.h"
#include "collector/system/log.h"

namespace nexus::collector {
namespace {

// The sessions of a program's children share the memory that may be locked.
constexpr size_t kRingOfSession = size_t{2} << 20;
constexpr uint64_t kTurnsOfNewThread = 6;
constexpr uint64_t kUnheardFor = 3 * base::kMillisecond;
// Long enough for the rings to serve one brief thread after another.
constexpr uint64_t kUnusedFor = base::kSecond;

uint64_t cpu_seen_in(const Slot* slot) { return slot != nullptr ? slot->shared->cpu_seen_ns.load() : 0; }

const Scope* find_call(const Scopes& scopes, uint32_t function) {
  const auto* found = std::ranges::find(scopes, function, &Scope::function);
  return found != scopes.end() ? found : nullptr;
}

}  // namespace

void BlockedThreads::watch(uint32_t tid, Batch& batch) {
  if (is_refused_ || host_.periods.steady_ns == 0 || (sampler_ && sampler_->watches(tid))) return;
  if (!sampler_) {
    period_ns_ = host_.periods.steady_ns;
    absl::StatusOr<std::unique_ptr<PerfRings>> rings =
        PerfRings::open(off_round(period_ns_, tid), kRingOfSession);
    is_refused_ = !rings.ok();
    if (is_refused_) return log(std::string(rings.status().message()));
    sampler_.emplace(*std::move(rings), host_.setup.pid);
  }
  if (!sampler_->watches_any()) last_poll_ = {host_.clock.now_ns(), find_open_calls(host_)};
  if (!sampler_->watch(tid, PerfRings::Reach::Thread)) return;

  // What the thread has done so far was not sampled.
  const std::optional<uint64_t> cpu_ns = read_cpu_ns(host_.proc, tid);
  if (!cpu_ns) return;
  Record& poll = batch.records.emplace_back();
  poll.time_ns = host_.clock.now_ns();
  poll.readings.cpu_ns = *cpu_ns;
  poll.context.tid = tid;
  poll.context.scopes = find_open_calls(host_).scopes_of(threads_[tid].slot);
  sampler_->mark(poll, host_.proc);
  poll.silence = Remainder::SignalBlocked;
  poll.intervals.perf_ns = 0;
}

bool BlockedThreads::blocks_signal(uint32_t tid) const {
  const std::optional<TaskStatus> status = read_status(host_.proc, tid, host_.setup.signal);
  return status && status->blocks_signal;
}

// A census notices a silent thread only after tens of milliseconds, so new threads are asked for their masks. Every
// thread blocks signals for moments, as when it is born, so it must also have run for a while without being heard.
bool BlockedThreads::is_new_and_blocked(uint32_t tid, Thread& thread) const {
  if (turn_ == thread.first_turn) {
    if (blocks_signal(tid)) thread.blocked_at_ns = read_cpu_ns(host_.proc, tid);
    return false;
  }
  if (!thread.blocked_at_ns || turn_ > thread.first_turn + kTurnsOfNewThread ||
      read_cpu_ns(host_.proc, tid).value_or(0) < *thread.blocked_at_ns + kUnheardFor) {
    return false;
  }
  // Such a mask hides the program's own. If it lasts, the census finds the thread.
  const std::optional<TaskStatus> status = read_status(host_.proc, tid, host_.setup.signal);
  if (!status || status->blocks_everything) return false;
  thread.blocked_at_ns.reset();
  return status->blocks_signal;
}

void BlockedThreads::follow_threads(Batch& batch) {
  ++turn_;
  controller_.for_each_thread([&](uint32_t tid, const Slot* slot) {
    Thread& thread =
        threads_.try_emplace(tid, Thread{slot, turn_, turn_, cpu_seen_in(slot), {}}).first->second;
    thread.slot = slot;
    thread.turn = turn_;
    const uint64_t cpu_seen_ns = cpu_seen_in(slot);
    const bool was_heard = std::exchange(thread.cpu_seen_ns, cpu_seen_ns) != cpu_seen_ns;
    if (was_heard && thread.blocked_at_ns) thread.blocked_at_ns = cpu_seen_ns;
    if (sampler_ && sampler_->watches(tid)) {
      if (was_heard && !blocks_signal(tid)) thread.turn = 0;
    } else if (is_new_and_blocked(tid, thread)) {
      watch(tid, batch);
    }
  });
  absl::erase_if(threads_, [&](const auto& entry) {
    if (entry.second.turn == turn_) return false;
    if (sampler_) sampler_->unwatch(entry.first);
    return true;
  });
}

const Function* BlockedThreads::function_named(std::string_view symbol) const {
  // The compiler's parts and copies of a function have a suffix such as ".cold".
  const auto found = by_symbol_.find(std::string(symbol.substr(0, symbol.find('.'))));
  return found != by_symbol_.end() ? found->second : nullptr;
}

const Function* BlockedThreads::function_at(const Frame& frame) {
  for (; known_functions_ < host_.functions.profiled.size(); ++known_functions_) {
    const Function& function = host_.functions.profiled[known_functions_];
    if (!function.symbol.empty()) by_symbol_.emplace(function.symbol, &function);
  }
  if (frame.binary == nullptr || by_symbol_.empty()) return nullptr;
  SymbolTable& table = symbols_.try_emplace(frame.binary, *frame.binary, -1).first->second;
  if (std::exchange(functions_sought_in_[frame.binary], known_functions_) != known_functions_) {
    for (const std::string_view name : table.names()) {
      if (const Function* function = function_named(name)) have_symbols_.insert(function->index);
    }
  }
  const std::optional<SymbolTable::Match> symbol = table.find(frame.address);
  return symbol ? function_named(symbol->name) : nullptr;
}

// A call that is open at the poll, and began before the sample, was open then.
Scopes BlockedThreads::calls_around(const Record& sample, const CallsAt& later, const Slot* slot) const {
  Scopes calls;
  for (Scope scope : later.open.scopes_of(slot)) {
    if (scope.relation != wire::Relation::Inside) continue;
    const wire::FunctionInfo& function = host_.functions.find(scope.function)->info;
    const uint64_t start_ns = host_.clock.to_ns(wire::start_of_call(function, slot->number, scope.call));
    if (function.timed == 0 || start_ns > sample.time_ns) continue;
    scope.is_slow = later.time_ns - start_ns >= function.slower_than_ns;
    calls.push_back(scope);
  }
  return calls;
}

Scopes BlockedThreads::scopes_of(const Record& sample, const CallsAt& now) {
  const Slot* slot = threads_[sample.context.tid].slot;
  const Stack& stack = *sample.context.stack;
  Scopes scopes;
  const auto add = [&](const Scope& scope) {
    if (find_call(scopes, scope.function) == nullptr) scopes.push_back(scope);
  };
  const Scopes certain = calls_around(sample, now, slot);
  const Scopes earlier = last_poll_.open.scopes_of(slot);
  for (const Frame& frame : stack.frames) {
    const Function* function = slot != nullptr ? function_at(frame) : nullptr;
    if (function == nullptr) continue;
    // slower_than needs to know the call. One that has ended is most likely the last that was seen open.
    const Scope* call = find_call(certain, function->index);
    if (call == nullptr) call = find_call(earlier, function->index);
    add(call != nullptr && call->relation == wire::Relation::Inside ? *call
                                                                    : Scope{.function = function->index});
  }
  for (const Scope& scope : certain) add(scope);

  const OpenCalls& nearer = (2 * sample.time_ns < last_poll_.time_ns + now.time_ns ? last_poll_ : now).open;
  for (const Scope& scope : nearer.scopes_of(slot)) {
    const bool stack_would_show_it =
        stack.root == Stack::Root::None && have_symbols_.contains(scope.function);
    if (scope.relation == wire::Relation::Inside ? !stack_would_show_it
                                                 : nearer.is_open_elsewhere(scope.function, slot))
      add(scope);
  }
  return scopes;
}

void BlockedThreads::add_samples(OutsideSampler& sampler, Batch& batch) {
  sampler.collect(batch.lost);
  CallsAt now{host_.clock.now_ns(), find_open_calls(host_)};
  const uint64_t monotonic_ns = base::now_ns();
  const bool is_paused = host_.memory.header().paused.load() != 0;
  for (Record& sample : sampler.take_records(host_.proc, finisher_)) {
    sample.time_ns = above(now.time_ns, above(monotonic_ns, sample.time_ns));
    if (!is_paused) sample.context.scopes = scopes_of(sample, now);
    if (host_.functions.has_request())
      sample.context.scopes.push_back({wire::kRequestScope, wire::Relation::Other});
    if (host_.functions.follows_waits()) sample.context.scopes.push_back(kScopeOfWakers);
    batch.records.push_back(std::move(sample));
  }
  last_poll_ = std::move(now);
}

// The rings' memory counts against a limit that all of the user's processes share.
void BlockedThreads::release_if_unused() {
  if (!sampler_) return;
  if (sampler_->watches_any()) last_used_ns_ = base::now_ns();
  if (!threads_.empty() && base::now_ns() < last_used_ns_ + kUnusedFor) return;
  sampler_.reset();
  symbols_.clear();
}

void BlockedThreads::read(const Turn& turn, Batch& batch) {
  // From outside, the masks and stacks are those of whatever runs the program.
  if (is_emulated(host_.setup)) return;
  if (host_.setup.use_perf == 0 || is_refused_ || !host_.memory.is_intact()) return;
  const uint64_t period_ns = host_.periods.steady_ns;
  if (sampler_ && period_ns != 0 && std::exchange(period_ns_, period_ns) != period_ns)
    sampler_->change_period(off_round(period_ns, base::now_ns()), host_.proc);
  if (sampler_ && sampler_->watches_any()) add_samples(*sampler_, batch);
  std::vector<uint32_t> silent;
  for (Record& poll : batch.records) {
    if (poll.kind != RecordKind::Poll) continue;
    if (sampler_ && sampler_->watches(poll.context.tid)) {
      sampler_->mark(poll, host_.proc);
    } else if (poll.silence == Remainder::SignalBlocked || poll.silence == Remainder::SignalTaken) {
      silent.push_back(poll.context.tid);
    }
  }
  for (const uint32_t tid : silent) watch(tid, batch);
  if (!turn.is_still) follow_threads(batch);
  release_if_unused();
}

}  // namespace nexus::collector
