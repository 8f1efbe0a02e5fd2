#include "collector/sinks/trace_tracks.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/system.h"

namespace nexus::collector {
namespace {

using timeline::EventKind;

constexpr size_t kDeepest = size_t{1} << 18;

template <EventKind Kind, wire::EventKind OnWire>
constexpr bool kSame = static_cast<int>(Kind) == static_cast<int>(OnWire);
static_assert(kSame<EventKind::Enter, wire::EventKind::Enter> &&
              kSame<EventKind::Exit, wire::EventKind::Exit> &&
              kSame<EventKind::Throw, wire::EventKind::Throw> &&
              kSame<EventKind::Suspend, wire::EventKind::Suspend> &&
              kSame<EventKind::Resume, wire::EventKind::Resume>);

bool is_call_event(uint64_t word) { return wire::kind_of(word) <= wire::EventKind::Resume; }

// The nanoseconds from `origin` to `count`, of which 2^48 counts have `scale`.
uint64_t scaled(uint64_t count, uint64_t origin, uint64_t scale) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<uint64_t>(
      Wide{static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(count - origin), 0))} * scale >> 48);
}

// A forked child converts counts just as its parent does, so an error in the counter's rate moves both alike.
uint64_t boot_ns_at(const Host& host, uint64_t count) {
  const wire::Setup& setup = host.setup;
  const uint64_t monotonic_ns =
      setup.origin_ns + host.clock.to_ns(count - std::min(count, setup.origin_count));
  const uint64_t now_ns = base::now_ns();
  const uint64_t suspended_ns = std::max(base::read_clock(CLOCK_BOOTTIME), now_ns) - now_ns;
  // Whole milliseconds leave out the time between the two readings, which differs from process to process.
  return monotonic_ns + (suspended_ns / base::kMillisecond * base::kMillisecond);
}

}  // namespace

void TraceTracks::write_to(timeline::TraceWriter& writer, bool is_timeline) {
  writer_ = &writer;
  is_timeline_ = is_timeline;
  is_flushed_ = false;
}

void TraceTracks::take_threads_from(const TraceTracks& other) {
  for (const Track& track : other.tracks_) tracks_.push_back({track.tid, track.name});
}

void TraceTracks::define_new_functions() {
  for (; known_functions_ < host_.functions.traced.size(); ++known_functions_) {
    const Function& function = host_.functions.traced[known_functions_];
    if (function.index >= modes_.size()) modes_.resize(function.index + 1, Mode::Unknown);
    const Mode mode = modes_[function.index] = writer_ != nullptr ? choose_mode_(function) : Mode::Unwanted;
    has_timed_function_ |= mode == Mode::Timed;
    if (mode != Mode::Unwanted) writer_->define_function(function.index, function.name);
  }
}

bool TraceTracks::is_timed(uint64_t word) const {
  const uint32_t function = wire::function_of(word);
  return is_call_event(word) && function < modes_.size() && modes_[function] == Mode::Timed;
}

void TraceTracks::set_origin(uint64_t count) {
  origin_ = count;
  writer_->set_origin(boot_ns_at(host_, count));
}

void TraceTracks::convert(size_t ring, std::span<const uint64_t> words, uint64_t now) {
  if (ring >= tracks_.size()) tracks_.resize(ring + 1);
  Track& track = tracks_[ring];
  is_flushed_ = false;
  if (track.was_cut) resume(track);
  for (size_t next = 0; (next += convert_plain(track, words.subspan(next), now)) < words.size(); ++next) {
    if (convert_word(track, words[next], now)) continue;
    host_.memory.note_damage();
    break;
  }
  send(track);
}

uint64_t TraceTracks::time_of(uint64_t count) const {
  return scaled(count, origin_.value_or(0), time_scale_);
}

size_t TraceTracks::convert_plain(Track& track, std::span<const uint64_t> words, uint64_t now) {
  if (is_dropping_ || track.open_dropped != 0 || track.tid == 0 || writer_ == nullptr ||
      track.labels.has_notes())
    return 0;
  const std::span<const Mode> modes = modes_;
  const uint64_t origin = origin_.value_or(0);
  const uint64_t scale = time_scale_;
  uint64_t last_ns = track.last_ns;
  auto depth = static_cast<uint32_t>(track.open.size());
  timeline::Event* const first = batch_.reserve(words.size());
  timeline::Event* next = first;
  for (size_t i = 0; i < words.size(); ++i) {
    const wire::EventKind kind = wire::kind_of(words[i]);
    const uint32_t function = wire::function_of(words[i]);
    if (kind > wire::EventKind::Exit || function >= modes.size() || modes[function] != Mode::Timed) break;
    const uint64_t time_ns = std::max(last_ns, scaled(wire::count_of(words[i], now), origin, scale));
    if (kind == wire::EventKind::Exit) {
      if (depth == 0 || track.open.back().function != function || track.open.back().open_dropped != 0 ||
          track.open.back().has_arguments || track.open.back().coroutine != 0)
        break;
      *next++ = end_of(track.open.back(), last_ns = time_ns, --depth, EventKind::Exit);
      track.open.pop_back();
      continue;
    }
    if (depth == kDeepest) break;
    *next++ = {last_ns = time_ns, 0, function, depth, EventKind::Enter, true};
    // Most calls have no traced callee, and need no place among the open ones.
    if (i + 1 < words.size() &&
        words[i + 1] >> wire::kCountBits ==
            wire::make_event(wire::EventKind::Exit, function, 0) >> wire::kCountBits) {
      last_ns = std::max(time_ns, scaled(wire::count_of(words[++i], now), origin, scale));
      *next++ = {last_ns, last_ns - time_ns, function, depth, EventKind::Exit, true};
    } else {
      track.open.push_back({function, true, time_ns});
      ++depth;
    }
  }
  track.last_ns = last_ns;
  batch_.commit(next);
  return static_cast<size_t>(next - first);
}

bool TraceTracks::convert_word(Track& track, uint64_t word, uint64_t now) {
  if (!is_call_event(word)) {
    handle_thread_event(track, word);
    return true;
  }
  const auto kind = static_cast<EventKind>(wire::kind_of(word));
  const uint32_t function = wire::function_of(word);
  const Mode mode = function < modes_.size() ? modes_[function] : Mode::Unknown;
  if (mode == Mode::Unknown || track.tid == 0) return false;
  const Notes notes = kind >= EventKind::Suspend ? std::exchange(track.notes, {}) : Notes();
  const SliceLabels labels = std::exchange(track.labels, {});
  const uint64_t count = wire::count_of(word, now);
  if (mode == Mode::Unwanted ||
      (mode == Mode::IfTimed && ((word & wire::kCountMask) == 0 || count < origin_)))
    return true;
  const bool opens = kind == EventKind::Enter || kind == EventKind::Resume;
  if (opens ? is_dropping_ : track.open_dropped != 0) {
    track.open_dropped += opens ? 1 : -1;
    ++dropped_count_;
    return true;
  }
  const bool timed = mode != Mode::Untimed;
  // The counters of two CPUs may differ by a little.
  if (timed) track.last_ns = std::max(track.last_ns, time_of(count));
  const auto depth = static_cast<uint32_t>(track.open.size());
  if (opens) {
    if (depth == kDeepest) return false;
    batch_.push_back({track.last_ns, 0, function, depth, kind, timed});
    track.open.push_back({function, timed, track.last_ns, 0, std::exchange(track.open_dropped, 0)});
    if (labels.has_notes()) {
      batch_.events().back().has_arguments = track.open.back().has_arguments = true;
      track.unsent_arguments.push_back(track.open_arguments.emplace_back(labels.arguments()));
    }
    if (notes.call != 0 && notes.start != 0 && timed) resume_coroutine(track, notes, count);
  } else if (depth != 0 && track.open.back().function == function) {
    batch_.push_back(end_of(track.open.back(), track.last_ns, depth - 1, kind));
    if (timed) end_stretch(track, notes);
    track.open_dropped = track.open.back().open_dropped;
    if (track.open.back().has_arguments) track.open_arguments.pop_back();
    track.open.pop_back();
  }
  return true;
}

timeline::Event TraceTracks::end_of(const OpenCall& call, uint64_t time_ns, uint32_t depth, EventKind kind) {
  return {time_ns,    time_ns - call.start_ns, call.function, depth,          kind,
          call.timed, call.earlier_ns != 0,    false,         call.earlier_ns};
}

void TraceTracks::handle_note(Track& track, uint64_t word) {
  const wire::Note note = wire::note_of(word);
  if (note == wire::Note::ThreadName) {
    send(track);
    const auto bytes = static_cast<uint32_t>(word);
    const uint32_t piece = wire::function_of(word) % wire::kNamePieces;
    std::memcpy(reinterpret_cast<char*>(&track.name) + (piece * sizeof bytes), &bytes, sizeof bytes);
    if (piece == wire::kNamePieces - 1) rename(track, name_of(track.name));
  } else if (note == wire::Note::Labels) {
    track.labels.add_note(word);
  } else if (note == wire::Note::Started) {
    track.notes.start = word & wire::kNoteMask;
  } else {
    track.notes = {word & wire::kNoteMask, note};
  }
}

void TraceTracks::resume_coroutine(Track& track, const Notes& notes, uint64_t count) {
  timeline::Event& event = batch_.events().back();
  // The counters of two CPUs may differ by a little.
  const uint64_t counts = (count - notes.start) & wire::kNoteMask;
  event.is_stretch = true;
  event.earlier_ns = track.open.back().earlier_ns =
      counts > wire::kNoteMask / 2 ? 1 : std::max<uint64_t>(host_.clock.to_ns(counts), 1);
  track.open.back().coroutine = notes.call;
  if (!has_dropped_events_) suspended_.resume(notes.call);
}

void TraceTracks::end_stretch(Track& track, const Notes& notes) {
  timeline::Event& event = batch_.events().back();
  const OpenCall& call = track.open.back();
  const bool suspends = event.kind == EventKind::Suspend;
  if (suspends ? notes.call == 0 || notes.how == wire::Note::Resumes : call.coroutine == 0) return;
  event.is_stretch = true;
  const auto so_far = wire::Stopwatch::stopped_at(event.earlier_ns + event.duration_ns);
  const SuspendedCalls::Stretch stretch{
      call.start_ns,  event.time_ns, notes.how == wire::Note::Awaits ? so_far.started(event.time_ns) : so_far,
      event.function, track.tid,     notes.how != wire::Note::Defers};
  SuspendedCalls::Whole whole;
  if (!suspends) {
    whole = has_dropped_events_ ? SuspendedCalls::slice_of(stretch) : suspended_.end(call.coroutine, stretch);
  } else if (!has_dropped_events_) {
    std::optional<timeline::Arguments> arguments;
    if (call.coroutine == 0)
      arguments = call.has_arguments ? track.open_arguments.back() : timeline::Arguments();
    whole = suspended_.suspend(notes.call, stretch, std::move(arguments));
  }
  if (whole && is_timeline_ && !is_hidden_) unsent_slices_.push_back(*std::move(whole));
}

uint64_t TraceTracks::dropped_count() const {
  uint64_t count = dropped_count_;
  for (const Ring& ring : host_.blocks.trace_rings) count += ring.shared->lost.load();
  return count;
}

// A coroutine whose resumption was dropped would seem to be suspended for good.
void TraceTracks::look_for_dropped_events() {
  has_dropped_events_ = dropped_count() != 0;
  if (has_dropped_events_) suspended_ = {};
}

// Each suspended coroutine gets a last slice of no length, which tells its duration.
void TraceTracks::end_suspended_calls(uint64_t time_ns) {
  look_for_dropped_events();
  for (const Track& track : tracks_) time_ns = std::max(time_ns, track.last_ns);
  const SuspendedCalls::Rest rest = suspended_.take(time_ns);
  if (!rest.slices.empty() && is_timeline_) {
    writer_->write_async(rest.slices);
    is_flushed_ = false;
  }
  for (const SuspendedCalls::Stretch& call : rest.suspended) {
    // Viewers would nest slices that have the same time.
    ++time_ns;
    uint32_t depth = 0;
    if (const auto named = named_.find(call.tid); named != named_.end()) {
      Track& track = tracks_[named->second];
      track.last_ns = time_ns;
      if (!is_timeline_) depth = static_cast<uint32_t>(track.open.size());
    }
    const uint64_t ns = std::max<uint64_t>(call.duration.read(time_ns), 1);
    const timeline::Event stretch[] = {
        {time_ns, 0, call.function, depth, EventKind::Resume, true, true, false, ns},
        {time_ns, 0, call.function, depth, EventKind::Exit, true, true, false, ns}};
    writer_->write(call.tid, stretch);
    event_count_ += std::size(stretch);
    is_flushed_ = false;
  }
}

// A thread is in the trace from its first event that is wanted.
void TraceTracks::send(Track& track) {
  std::vector<timeline::Arguments> arguments = std::exchange(track.unsent_arguments, {});
  if (!unsent_slices_.empty()) writer_->write_async(std::exchange(unsent_slices_, {}));
  if (is_hidden_) batch_.clear();
  if (batch_.events().empty()) return;
  if (!track.is_named) begin_thread(track);
  event_count_ += batch_.events().size();
  if (!arguments.empty()) writer_->add_arguments(std::move(arguments));
  writer_->take(track.tid, batch_);
  batch_.clear();
}

// The kernel may have given the id of a thread whose last events are still in its ring to a new one. The two then take
// turns, so that the writer sees each id's calls nested.
void TraceTracks::begin_thread(Track& track) {
  if (const auto other = named_.find(track.tid); other != named_.end()) {
    timeline::EventBatch waiting = std::exchange(batch_, {});
    end_thread(tracks_[other->second]);
    batch_ = std::move(waiting);
  }
  named_.emplace(track.tid, &track - tracks_.data());
  track.is_named = true;
  rename(track, name_of(track.name));
}

void TraceTracks::end_thread(Track& track) {
  if (!track.is_named) return;
  cut(track, track.last_ns);
  writer_->end_thread(track.tid);
  named_.erase(track.tid);
  track.is_named = false;
  track.written_name.clear();
}

void TraceTracks::handle_thread_event(Track& track, uint64_t word) {
  if (wire::kind_of(word) == wire::EventKind::Note) return handle_note(track, word);
  send(track);
  const auto value = static_cast<uint32_t>(word);
  end_thread(track);
  // The ring's next thread may be this one again, in its last destructors.
  track = {.tid = wire::kind_of(word) == wire::EventKind::ThreadStart ? value : 0, .last_ns = track.last_ns};
}

void TraceTracks::rename(Track& track, std::string name) {
  if (!track.is_named || name.empty() || name == track.written_name) return;
  writer_->name_thread(track.tid, name);
  track.written_name = std::move(name);
}

void TraceTracks::cut(Track& track, uint64_t time_ns) {
  if (!is_timeline_ || is_hidden_ || track.open.empty() || std::exchange(track.was_cut, true)) return;
  track.last_ns = std::max(track.last_ns, time_ns);
  for (auto depth = static_cast<uint32_t>(track.open.size()); depth-- > 0;)
    batch_.push_back(end_of(track.open[depth], track.last_ns, depth, EventKind::Exit));
  send(track);
  is_flushed_ = false;
}

void TraceTracks::resume(Track& track) {
  track.was_cut = false;
  for (uint32_t depth = 0; OpenCall & call : track.open) {
    call.start_ns = track.last_ns;
    call.earlier_ns = 0;
    batch_.push_back({track.last_ns, 0, call.function, depth++, EventKind::Resume, call.timed});
    batch_.events().back().has_arguments = call.has_arguments;
  }
  track.unsent_arguments = track.open_arguments;
}

void TraceTracks::hide(uint64_t count) {
  if (is_hidden_) return;
  for (Track& track : tracks_) {
    if (track.open.empty() || std::exchange(track.was_cut, false)) continue;
    track.last_ns = std::max(track.last_ns, time_of(count));
    for (auto depth = static_cast<uint32_t>(track.open.size()); depth-- > 0;) {
      batch_.push_back(end_of(track.open[depth], track.last_ns, depth, EventKind::Suspend));
      batch_.events().back().is_stretch = true;
    }
    send(track);
  }
  is_hidden_ = true;
  is_flushed_ = false;
}

void TraceTracks::show(uint64_t count) {
  if (!std::exchange(is_hidden_, false)) return;
  for (Track& track : tracks_) {
    track.last_ns = std::max(track.last_ns, time_of(count));
    for (uint32_t depth = 0; OpenCall & call : track.open) {
      call.earlier_ns += std::max<uint64_t>(track.last_ns - call.start_ns, 1);
      call.start_ns = track.last_ns;
      batch_.push_back({track.last_ns, 0, call.function, depth++, EventKind::Resume, call.timed, true,
                        call.has_arguments, call.earlier_ns});
    }
    track.unsent_arguments = track.open_arguments;
    send(track);
  }
  is_flushed_ = false;
}

void TraceTracks::repeat_definitions() {
  known_functions_ = 0;
  define_new_functions();
  if (origin_) set_origin(*origin_);
}

void TraceTracks::cut_open_calls() {
  const uint64_t now = host_.clock.now();
  const uint64_t time_ns = host_.clock.to_ns(now - std::min(now, origin_.value_or(now)));
  for (Track& track : tracks_) cut(track, time_ns);
  if (!is_hidden_ && (is_timeline_ || !host_.proc.is_gone())) end_suspended_calls(time_ns);
}

absl::Status TraceTracks::flush() {
  if (writer_ == nullptr || std::exchange(is_flushed_, true)) return absl::OkStatus();
  look_for_dropped_events();
  for (Track& track : tracks_) {
    if (track.is_named) rename(track, host_.proc.thread_name(track.tid));
  }
  return writer_->flush();
}

absl::Status TraceTracks::finish() {
  const absl::Status status = flush();
  return status.ok() && writer_ != nullptr ? writer_->finish() : status;
}

}  // namespace nexus::collector
