#include "collector/sinks/trace_drain.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/streams.h"
#include "collector/log.h"
#include "options/trace_format.h"
#include "wire/trace_event.h"

namespace nexus::collector {
namespace {

using timeline::EventKind;

// Small enough to stay in the cache between conversion and writing.
constexpr size_t kChunk = 2048;
constexpr size_t kDeepest = size_t{1} << 18;

template <EventKind Kind, wire::EventKind OnWire>
constexpr bool kSame = static_cast<int>(Kind) == static_cast<int>(OnWire);
static_assert(kSame<EventKind::Enter, wire::EventKind::Enter> &&
              kSame<EventKind::Exit, wire::EventKind::Exit> &&
              kSame<EventKind::Throw, wire::EventKind::Throw> &&
              kSame<EventKind::Suspend, wire::EventKind::Suspend> &&
              kSame<EventKind::Resume, wire::EventKind::Resume>);

bool is_call_event(uint64_t word) { return wire::kind_of(word) <= wire::EventKind::Resume; }

// A forked child converts counts just as its parent does, so an error in the counter's rate moves both alike.
uint64_t boot_ns_at(const Host& host, uint64_t count) {
  const wire::Setup& setup = host.setup();
  const uint64_t monotonic_ns = setup.origin_ns + host.to_ns(count - std::min(count, setup.origin_count));
  const uint64_t now_ns = base::now_ns();
  const uint64_t suspended_ns = std::max(base::read_clock(CLOCK_BOOTTIME), now_ns) - now_ns;
  // Whole milliseconds leave out the time between the two readings, which differs from process to process.
  return monotonic_ns + (suspended_ns / base::kMillisecond * base::kMillisecond);
}

}  // namespace

void TraceDrain::open_file() {
  path_ = claims_.claim(host_.setup().trace_file);
  is_timeline_ = options::trace_format_of(path_) != options::TraceFormat::Text;
  const std::optional<int> named = base::descriptor_named_by(path_);
  // A copy shares the program's position in the file. What the program has opened since is opened anew.
  base::Descriptor file(!named ? base::open_for_writing(path_, O_CREAT | O_TRUNC)
                        : stream_
                            ? stream_.release()
                            : base::open_for_writing(host_.proc_path(absl::StrCat("fd/", *named)), O_APPEND));
  if (!file) {
    succeeds(absl::InternalError(base::cannot_write(path_, errno)));
    return;
  }
  writer_ = timeline::make_trace_writer(
      {file.release(), path_, host_.setup().pid, host_.thread_name(host_.setup().pid), named.has_value()});
  is_flushed_ = false;
}

bool TraceDrain::succeeds(const absl::Status& status) {
  if (!status.ok() && !std::exchange(has_failed_, true)) say(std::string(status.message()));
  return !has_failed_;
}

void TraceDrain::define_new_functions() {
  if (path_.empty() && !host_.traced.empty() && host_.setup().trace_file[0] != '\0') open_file();
  for (; known_functions_ < host_.traced.size(); ++known_functions_) {
    const Function& function = host_.traced[known_functions_];
    if (function.index >= modes_.size()) modes_.resize(function.index + 1, Mode::Unknown);
    modes_[function.index] = function.info.timed != 0 ? Mode::Timed : Mode::Untimed;
    if (writer_ != nullptr) writer_->define_function(function.index, function.name);
  }
}

void TraceDrain::find_origin(uint64_t now) {
  for (const Ring& ring : host_.trace_rings) {
    const uint64_t count = std::min<uint64_t>(ring.reader.available(), ring.reader.capacity());
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t word = ring.reader.peek(i);
      const uint32_t function = wire::function_of(word);
      if (!is_call_event(word) || function >= modes_.size() || modes_[function] != Mode::Timed) continue;
      origin_ = std::min(origin_.value_or(UINT64_MAX), wire::count_of(word, now));
      break;
    }
  }
  if (origin_ && writer_ != nullptr) writer_->set_origin(boot_ns_at(host_, *origin_));
}

bool TraceDrain::drain(absl::FunctionRef<void()> show_progress) {
  host_.read_new_blocks();
  std::vector<uint64_t> available;
  available.reserve(host_.trace_rings.size());
  for (const Ring& ring : host_.trace_rings) available.push_back(ring.reader.available());
  host_.read_new_blocks();
  define_new_functions();
  tracks_.resize(available.size());
  const uint64_t now = host_.count_now();
  if (!origin_ && std::ranges::find(modes_, Mode::Timed) != modes_.end()) find_origin(now);

  bool is_flowing = false;
  for (size_t i = 0; i < available.size() && host_.is_intact(); ++i) {
    Ring& ring = host_.trace_rings[i];
    if (available[i] > ring.reader.capacity()) host_.note_damage();
    is_flowing |= available[i] > ring.reader.capacity() / 4;
    for (uint64_t left = available[i]; left != 0 && host_.is_intact(); left -= words_.size()) {
      words_.resize(std::min<uint64_t>(left, kChunk));
      ring.reader.pop(words_.data(), words_.size());
      if (host_.check(ring.shared) && writer_ != nullptr) convert(tracks_[i], words_, now);
    }
    if (available[i] == 0) continue;
    show_progress();
    host_.announce_room(ring);
  }
  return is_flowing;
}

void TraceDrain::convert(Track& track, std::span<const uint64_t> words, uint64_t now) {
  is_flushed_ = false;
  if (track.was_cut) resume(track);
  const uint64_t origin = origin_.value_or(0);
  const double ns_per_count = host_.setup().ns_per_count;
  for (const uint64_t word : words) {
    if (!is_call_event(word)) {
      handle_thread_event(track, word);
      continue;
    }
    const auto kind = static_cast<EventKind>(wire::kind_of(word));
    const uint32_t function = wire::function_of(word);
    if (function >= modes_.size() || modes_[function] == Mode::Unknown || track.tid == 0)
      return host_.note_damage();
    const bool timed = modes_[function] == Mode::Timed;
    if (timed) {
      const auto counts = static_cast<double>(static_cast<int64_t>(wire::count_of(word, now) - origin));
      const auto time_ns = static_cast<int64_t>(std::clamp(counts * ns_per_count, 0.0, 4e18));
      // The counters of two CPUs may differ by a little.
      track.last_ns = std::max(track.last_ns, static_cast<uint64_t>(time_ns));
    }
    const auto depth = static_cast<uint32_t>(track.open.size());
    if (kind == EventKind::Enter || kind == EventKind::Resume) {
      if (depth == kDeepest) return host_.note_damage();
      events_.push_back({track.last_ns, 0, function, depth, kind, timed});
      track.open.push_back({function, timed, track.last_ns});
    } else if (depth != 0 && track.open.back().function == function) {
      events_.push_back(
          {track.last_ns, track.last_ns - track.open.back().start_ns, function, depth - 1, kind, timed});
      track.open.pop_back();
    }
  }
  send(track);
}

void TraceDrain::send(const Track& track) {
  if (events_.empty()) return;
  writer_->write(track.tid, events_);
  event_count_ += events_.size();
  events_.clear();
}

void TraceDrain::handle_thread_event(Track& track, uint64_t word) {
  send(track);
  const auto value = static_cast<uint32_t>(word);
  if (wire::kind_of(word) == wire::EventKind::ThreadName) {
    const uint32_t piece = wire::function_of(word) % wire::kNamePieces;
    std::memcpy(reinterpret_cast<char*>(&track.name) + (piece * sizeof value), &value, sizeof value);
    if (piece == wire::kNamePieces - 1) rename(track, name_of(track.name));
    return;
  }
  if (track.tid != 0) {
    cut(track, track.last_ns);
    writer_->end_thread(track.tid);
  }
  // The ring's next thread may be this one again, in its last destructors.
  track = {wire::kind_of(word) == wire::EventKind::ThreadStart ? value : 0, {}, {}, track.last_ns, {}, false};
}

void TraceDrain::rename(Track& track, std::string name) {
  if (track.tid == 0 || name.empty() || name == track.written_name) return;
  writer_->name_thread(track.tid, name);
  track.written_name = std::move(name);
}

void TraceDrain::cut(Track& track, uint64_t time_ns) {
  if (!is_timeline_ || track.open.empty() || std::exchange(track.was_cut, true)) return;
  track.last_ns = std::max(track.last_ns, time_ns);
  for (auto depth = static_cast<uint32_t>(track.open.size()); depth-- > 0;) {
    const OpenCall& call = track.open[depth];
    events_.push_back(
        {track.last_ns, track.last_ns - call.start_ns, call.function, depth, EventKind::Exit, call.timed});
  }
  send(track);
  is_flushed_ = false;
}

void TraceDrain::resume(Track& track) {
  track.was_cut = false;
  for (uint32_t depth = 0; OpenCall & call : track.open) {
    call.start_ns = track.last_ns;
    events_.push_back({track.last_ns, 0, call.function, depth++, EventKind::Resume, call.timed});
  }
}

bool TraceDrain::flush() {
  if (writer_ == nullptr || std::exchange(is_flushed_, true)) return !has_failed_;
  for (Track& track : tracks_) {
    if (track.tid != 0) rename(track, host_.thread_name(track.tid));
  }
  return succeeds(writer_->flush());
}

void TraceDrain::end(bool summarises) {
  if (writer_ == nullptr) return;
  const uint64_t now = host_.count_now();
  for (Track& track : tracks_) cut(track, host_.to_ns(now - std::min(now, origin_.value_or(now))));
  const bool is_written = flush();
  claims_.release_all();
  if (!summarises || !is_written) return;
  uint64_t dropped = 0;
  for (const Ring& ring : host_.trace_rings) dropped += ring.shared->lost.load();
  say(absl::StrCat(path_, ": ", counted(event_count_, "event"),
                   dropped != 0 ? "; " + counted(dropped, "event") + " dropped" : ""));
}

void TraceDrain::finish() {
  if (writer_ != nullptr) succeeds(writer_->finish());
}

}  // namespace nexus::collector
