#include "collector/session/session.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "collector/system/log.h"
#include "collector/system/threads.h"

namespace nexus::collector {
namespace {

// Writing may take one part in this many of a core.
constexpr uint64_t kWritingShare = 50;
constexpr uint64_t kLookAtRights = 250 * base::kMillisecond;
constexpr uint64_t kLongestSleep = 100 * base::kMillisecond;

// `nexus run` waits until no session holds this.
base::Descriptor hold_run_folder(const wire::Setup& setup) {
  base::Descriptor folder(open(setup.run_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) flock(folder.get(), LOCK_SH);
  return folder;
}

// `nexus run` waits for this file.
void mark_window_ended(const wire::Setup& setup) {
  if (setup.run_folder[0] == '\0') return;
  const std::string path = std::string(setup.run_folder) + "/" + wire::kWindowEndedFile;
  const base::Descriptor marker(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

}  // namespace

Session::Session(Host& host, ProcessFiles files, base::Descriptor trace, KnownCode& code,
                 RequestQueue* requests)
    : host_(host),
      run_folder_(hold_run_folder(host.setup)),
      addresses_({host.setup, host.proc, &host.memory.header()}, std::move(files), code.binaries),
      unresponsive_(host),
      controller_(host, unresponsive_, status_),
      clocks_(host, unresponsive_),
      looks_(addresses_.memory()),
      rings_(host, addresses_, code.facts, looks_),
      blocked_(host, addresses_, code.facts, controller_),
      paced_(host, status_),
      slow_calls_(host),
      recorder_(host.functions, status_, PerfMap::of_process(host.setup.pid), base::now_ns()),
      pipeline_({&clocks_, &rings_, &blocked_, &paced_, &controller_, &slow_calls_}, recorder_,
                base::now_ns()),
      outputs_(host),
      traces_(host, outputs_, std::move(trace)),
      files_(host.setup, outputs_, addresses_.main_binary(), code.names,
             [&host] { host.memory.ring_doorbell(); }),
      file_recordings_(host, recorder_, files_),
      last_write_ns_(base::now_ns()) {
  if (requests != nullptr) requests_.emplace(host, *requests, recorder_, traces_, addresses_);
}

void Session::run(Link& link) {
  std::atomic<uint32_t>& doorbell = host_.memory.header().doorbell;
  for (bool is_first = true;; is_first = false) {
    const uint32_t rings = doorbell.load();
    if (link.is_broken()) break;
    const uint64_t sleep_ns = has_given_up_ ? kLongestSleep : turn();
    // The program waits for the first turn, and need not wait for this.
    if (is_first) link.ring_when_broken();
    if (!host_.memory.is_intact()) {
      give_up();
      // The doorbell is garbage too.
      std::this_thread::sleep_for(std::chrono::nanoseconds(kLongestSleep));
    } else if (sleep_ns != 0) {
      base::futex_wait(doorbell, rings, sleep_ns);
    }
  }
  stop_sampling();
  host_.clock.stop();
  host_.proc.note_gone();
  outputs_.note_gone(link.intact_ns(), link.broken_ns());
  if (!has_given_up_) write_last();
  outputs_.close();
  files_.await_debug_files(host_.setup.run_folder[0] != '\0');
}

uint64_t Session::turn() {
  wire::Header& header = host_.memory.header();
  // What was sent before a request is in the rings by the time the request is seen.
  const uint32_t catch_up = header.catch_up.asked.load();
  const uint32_t flush = header.flush.asked.load();
  const uint32_t finish = header.finish.asked.load();
  host_.blocks.read_new();
  if (!host_.memory.is_intact()) return 0;
  outputs_.look(kLookAtRights);

  const uint64_t now = base::now_ns();
  const bool is_awaited = std::exchange(catch_up_ticket_, catch_up) != catch_up;
  if (finish != finish_ticket_) stop_sampling();
  const OpenRequests::Plan plan = requests_ ? requests_->plan_turn(now) : OpenRequests::Plan();
  const uint64_t sleep_ns = controller_.update(now, is_awaited || plan.has_edge, plan.wants_samples);
  // A little after the end, so that the last samples are in.
  const bool window_ends =
      !window_is_written_ && controller_.window_has_ended(now - (2 * base::kMillisecond));
  const uint64_t interval = std::max(host_.setup.flush_interval_ns, kWritingShare * files_.last_cost_ns());
  const bool is_asked = flush != flush_ticket_ || finish != finish_ticket_;
  const bool writes = !files_.is_busy() && (is_asked || window_ends || now - last_write_ns_ >= interval);
  take_in({now, controller_.is_sampling(), (writes && is_asked) || plan.has_edge, writes});
  const uint64_t traces_sleep_ns = traces_.drain();
  outputs_.follow();
  if (!host_.memory.is_intact()) return 0;
  if (requests_ && plan.has_edge) requests_->make_edges(controller_.is_sampling());
  if (finish == 0) watch_if_wanted();
  if (is_awaited) answer(header.catch_up, catch_up);
  if (writes) write(flush, finish, window_ends);
  show_progress();
  return std::min({traces_sleep_ns, plan.longest_sleep_ns,
                   std::clamp(host_.setup.flush_interval_ns, base::kMillisecond,
                              std::max(sleep_ns, base::kMillisecond))});
}

void Session::watch_if_wanted() {
  const bool counts_waits = host_.functions.wall_period_ns() != 0 || (requests_ && requests_->counts_waits());
  if (counts_waits && !std::exchange(has_counted_waits_, true))
    host_.memory.header().needs_ptracer.store(static_cast<uint32_t>(!may_see_sleeps(host_.proc)));
  if (watcher_ || !(counts_waits || (controller_.has_perf() && host_.functions.rates().has_old_calls())))
    return;
  // Until there is room for it, sleeps are [unsampled], and old calls are sampled like others.
  try_to_start([this] {
    watcher_.emplace(host_, addresses_.memory(), looks_,
                     std::bind_front(&ThreadEvents::hasten, &controller_.events()));
  });
}

void Session::stop_sampling() {
  controller_.stop();
  watcher_.reset();
}

void Session::take_in(Turn turn) {
  turn.is_still = controller_.is_still() && turn.is_sampling && !turn.flushes;
  turn.lists_open_calls |= traces_.wants_calls();
  pipeline_.take_in(turn, [this](const Batch& batch) {
    file_recordings_.open_new();
    traces_.add_calls(batch.calls, batch.lost_calls);
  });
}

void Session::write(uint32_t flush_ticket, uint32_t finish_ticket, bool window_ends) {
  const bool has_finished = finish_ticket_ != 0;
  const bool flushes = std::exchange(flush_ticket_, flush_ticket) != flush_ticket;
  const bool finishes = std::exchange(finish_ticket_, finish_ticket) != finish_ticket;
  last_write_ns_ = base::now_ns();
  window_is_written_ |= window_ends;

  const bool summarises = finishes && host_.setup.quiet == 0;
  outputs_.look();
  outputs_.follow();
  files_.suggest_names(rings_.take_new_code());
  file_recordings_.write(!has_finished, {finishes, summarises, true, [=, this](bool all_written) {
                                           wire::Header& header = host_.memory.header();
                                           if (window_ends) mark_window_ended(host_.setup);
                                           if (flushes) header.flush_failed.store(all_written ? 0 : 1);
                                           if (flushes) answer(header.flush, flush_ticket);
                                           if (finishes) outputs_.note_exit();
                                           if (finishes) answer(header.finish, finish_ticket);
                                         }});
}

void Session::write_last() {
  take_in({base::now_ns(), false, true, true});
  outputs_.look();
  traces_.drain();
  if (requests_) requests_->close_all();
  files_.wait();
  files_.suggest_names(rings_.take_new_code());
  // After a normal exit, a write that failed is not tried again.
  file_recordings_.write(finish_ticket_ == 0, {.is_last = true, .retries = finish_ticket_ == 0});
  traces_.finish();
  files_.wait();
}

// A writer that is stuck in the file system must not keep the program waiting.
void Session::show_progress() {
  if (!files_.is_busy() || std::exchange(writer_cpu_ns_, files_.cpu_ns()) != writer_cpu_ns_) {
    host_.memory.header().progress.fetch_add(1);
  }
}

void Session::give_up() {
  if (!std::exchange(has_given_up_, true)) {
    stop_sampling();
    say("the program has overwritten Nexus's memory; the files keep what was recorded until then");
    write_last();
  }
  outputs_.look();
  outputs_.follow();
  host_.memory.header().refused.store(wire::kRefused);
}

}  // namespace nexus::collector
