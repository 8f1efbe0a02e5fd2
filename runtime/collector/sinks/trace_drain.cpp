#include "collector/sinks/trace_drain.h"

#include <sys/resource.h>

#include <algorithm>

#include "collector/system/file_pattern.h"
#include "collector/system/log.h"
#include "options/trace_format.h"

namespace nexus::collector {
namespace {

// Small enough to stay in the cache between conversion and writing.
constexpr size_t kChunk = 2048;
// After a pass over this many words of one ring, the next follows at once.
constexpr size_t kFlowing = 4 * kChunk;
constexpr size_t kLargestBacklog = size_t{32} << 20;

TraceTracks::Mode mode_in_file(const Function& function) {
  using Mode = TraceTracks::Mode;
  return function.info.on_demand != 0 ? Mode::Unwanted
         : function.info.timed != 0   ? Mode::Timed
                                      : Mode::Untimed;
}

size_t memory_for_history() {
  rlim_t bytes = rlim_t{128} << 20;
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min(bytes, limit.rlim_cur / 8);
  }
  return bytes;
}

}  // namespace

TraceDrain::TraceDrain(Host& host, OutputFiles& outputs, base::Descriptor stream)
    : host_(host),
      stream_(std::move(stream)),
      outputs_(outputs),
      tracks_(host, mode_in_file),
      threads_(host, mode_in_file) {
  if (wants_calls()) {
    keeper_ = std::make_unique<SlowCallKeeper>(host.clock, tracks_, memory_for_history());
  } else if (host.setup.trace_keep_ns != 0) {
    keeper_ = std::make_unique<LastMomentsKeeper>(host.clock, tracks_, memory_for_history(),
                                                  host.setup.trace_keep_ns,
                                                  [this] { return file_ && file_->empty(); });
  }
}

void TraceDrain::attach(TraceTracks& tracks) {
  tracks.take_threads_from(keeper_ != nullptr ? threads_ : tracks_);
  requests_.try_emplace(&tracks);
}

void TraceDrain::define_new_functions() {
  for (; !file_ && known_functions_ < host_.functions.traced.size(); ++known_functions_) {
    if (host_.functions.traced[known_functions_].info.on_demand != 0 || host_.setup.trace_file[0] == '\0')
      continue;
    const std::string path = expand_pattern(host_.setup.trace_file, host_.setup.pid);
    file_ = std::make_unique<TraceFile>(host_, outputs_, path, std::move(stream_));
    tracks_.write_to(*file_, options::trace_format_of(path) != options::TraceFormat::Text);
  }
  tracks_.define_new_functions();
  if (keeper_ != nullptr) threads_.define_new_functions();
}

void TraceDrain::find_origin(uint64_t now) {
  uint64_t origin = UINT64_MAX;
  for (const Ring& ring : host_.blocks.trace_rings) {
    const uint64_t count = std::min<uint64_t>(ring.reader.available(), ring.reader.capacity());
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t word = ring.reader.peek(i);
      if (!tracks_.is_timed(word)) continue;
      origin = std::min(origin, wire::count_of(word, now));
      break;
    }
  }
  if (origin != UINT64_MAX) tracks_.set_origin(origin);
}

uint64_t TraceDrain::drain() {
  host_.memory.header().trace_progress.fetch_add(1);
  is_stalled_ = file_ && file_->is_stalled();
  if (pass_ && continue_pass()) end_pass();
  bool is_flowing = false;
  if (!pass_) {
    begin_pass();
    is_flowing = std::ranges::any_of(pass_->words_left, [](uint64_t words) { return words > kFlowing; });
    if (continue_pass()) end_pass();
  }
  if (!file_ || is_stalled_ || file_->is_flushed()) answer_probe();
  last_tickets_ = read_tickets();
  const bool is_asked = last_tickets_.flush != flush_ticket_ || last_tickets_.finish != finish_ticket_;
  if ((is_flowing || is_asked) && !pass_ && host_.memory.is_intact()) return 0;
  return file_ && file_->backlog() != 0 ? 100 * base::kMillisecond : UINT64_MAX;
}

std::vector<uint64_t> TraceDrain::measure_rings() {
  host_.blocks.read_new();
  std::vector<uint64_t> sizes;
  for (const Ring& ring : host_.blocks.trace_rings) {
    if (sizes.emplace_back(ring.reader.available()) > ring.reader.capacity()) host_.memory.note_damage();
  }
  // A function is published before its first event.
  host_.blocks.read_new();
  return sizes;
}

void TraceDrain::feed_requests() {
  if (requests_.empty()) return;
  const std::vector<uint64_t> sizes = measure_rings();
  const uint64_t now = host_.clock.now();
  for (auto& [tracks, positions] : requests_) {
    tracks->define_new_functions();
    positions.resize(sizes.size());
    for (size_t i = 0; i < sizes.size(); ++i) {
      const Ring& ring = host_.blocks.trace_rings[i];
      const uint64_t start = ring.reader.position();
      uint64_t& next = positions[i] = std::max(positions[i], start);
      for (; next < start + sizes[i] && host_.memory.is_intact(); next += words_.size()) {
        words_.resize(std::min<uint64_t>(start + sizes[i] - next, kChunk));
        ring.reader.peek(next - start, words_.data(), words_.size());
        if (host_.memory.check(ring.shared)) tracks->convert(i, words_, now);
      }
    }
  }
}

TraceDrain::Tickets TraceDrain::read_tickets() const {
  const wire::Header& header = host_.memory.header();
  return {header.flush_trace.asked.load(), header.finish_trace.asked.load(), host_.clock.now()};
}

void TraceDrain::begin_pass() {
  // The pass must have all events from before the probe asked, and all calls that had ended by then.
  pass_ = std::make_unique<Pass>(
      Pass{wants_calls() ? last_tickets_ : read_tickets(), measure_rings(), host_.clock.now()});
  define_new_functions();
  if (tracks_.lacks_origin()) find_origin(pass_->now);
  if (keeper_ == nullptr) return;
  using Occasion = TraceKeeper::Occasion;
  const Tickets& tickets = pass_->tickets;
  keeper_->begin_pass(is_ending_                         ? Occasion::Death
                      : tickets.finish != finish_ticket_ ? Occasion::Exit
                      : tickets.flush != flush_ticket_   ? Occasion::Flush
                                                         : Occasion::Routine,
                      tickets.time);
}

bool TraceDrain::has_room() {
  const bool may_pause = !is_stalled_ && (host_.setup.drops_trace_events == 0 || requests_.empty());
  const bool is_full = file_ && file_->backlog() >= (may_pause ? TraceFile::kUsualBacklog : kLargestBacklog);
  if (is_full && may_pause) return false;
  if (is_full && is_stalled_) stop_waiting_for_file();
  output().set_dropping(is_full);
  return true;
}

void TraceDrain::pass_on(size_t ring, uint64_t now) {
  if (keeper_ == nullptr) return tracks_.convert(ring, words_, now);
  keeper_->add(ring, words_, now);
  if (host_.memory.listens()) threads_.convert(ring, words_, now);
}

bool TraceDrain::continue_pass() {
  feed_requests();
  for (size_t i = 0; i < pass_->words_left.size(); ++i) {
    Ring& ring = host_.blocks.trace_rings[i];
    uint64_t& left = pass_->words_left[i];
    const bool has_words = left != 0;
    for (; left != 0 && host_.memory.is_intact(); left -= words_.size()) {
      if (keeper_ == nullptr && !has_room()) return false;
      words_.resize(std::min<uint64_t>(left, kChunk));
      ring.reader.pop(words_.data(), words_.size());
      if (host_.memory.check(ring.shared)) pass_on(i, pass_->now);
      // A writer that waits has work again long before its ring is empty.
      if (left / kChunk % 16 == 0) host_.blocks.announce_room(ring);
    }
    if (has_words) host_.blocks.announce_room(ring);
  }
  return keeper_ == nullptr || keeper_->end_pass([this] { return has_room(); });
}

void TraceDrain::end_pass() {
  const Tickets tickets = std::exchange(pass_, nullptr)->tickets;
  const bool finishes = std::exchange(finish_ticket_, tickets.finish) != tickets.finish;
  const bool flushes = std::exchange(flush_ticket_, tickets.flush) != tickets.flush;
  if (!file_ || !host_.memory.is_intact()) return;
  if (finishes) output().cut_open_calls();
  if (finishes && host_.setup.quiet == 0) {
    const uint64_t dropped = output().dropped_count();
    summary_ = counted(output().event_count(), "event") + (keeper_ != nullptr ? keeper_->describe() : "") +
               (dropped != 0 ? "; " + counted(dropped, "event") + " dropped" : "");
  }
  const uint64_t now_ns = base::now_ns();
  const bool is_due = now_ns - flushed_at_ns_ >= host_.setup.flush_interval_ns && file_->is_flushed();
  if (is_stalled_ || (!finishes && !flushes && !is_due)) return;
  flushed_at_ns_ = now_ns;
  output().flush().IgnoreError();
}

void TraceDrain::answer_probe() {
  wire::Header& header = host_.memory.header();
  if (header.flush_trace.done.load() == flush_ticket_ && header.finish_trace.done.load() == finish_ticket_)
    return;
  if (is_stalled_) stop_waiting_for_file();
  if (!summary_.empty() && !file_->has_failed()) say(file_->path() + ": " + std::exchange(summary_, {}));
  header.trace_failed.store(is_stalled_ || (file_ && file_->has_failed()) ? 1 : 0);
  answer(header.flush_trace, flush_ticket_);
  answer(header.finish_trace, finish_ticket_);
}

void TraceDrain::stop_waiting_for_file() {
  if (!std::exchange(has_warned_, true))
    say(file_->path() +
        ": nothing could be written for 5 seconds; the program goes on without waiting for it");
}

void TraceDrain::finish() {
  if (!file_) return;
  is_ending_ = true;
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
  for (drain(); pass_; drain()) pause();
  output().cut_open_calls();
  output().finish().IgnoreError();
  while (file_->backlog() != 0 && !file_->is_stalled()) pause();
}

}  // namespace nexus::collector
