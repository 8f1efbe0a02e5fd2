#include "collector/sinks/trace_drain.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/streams.h"
#include "collector/system/file_pattern.h"
#include "collector/system/log.h"
#include "options/trace_format.h"
#include "wire/trace_event.h"

namespace nexus::collector {
namespace {

// Small enough to stay in the cache between conversion and writing.
constexpr size_t kChunk = 2048;

TraceTracks::Mode mode_in_file(const Function& function) {
  using Mode = TraceTracks::Mode;
  return function.info.on_demand != 0 ? Mode::Unwanted
         : function.info.timed != 0   ? Mode::Timed
                                      : Mode::Untimed;
}

}  // namespace

TraceDrain::TraceDrain(Host& host, OutputFiles& outputs, base::Descriptor stream)
    : host_(host), stream_(std::move(stream)), outputs_(outputs), file_(host, mode_in_file) {}

void TraceDrain::attach(TraceTracks& tracks) {
  tracks.take_threads_from(file_);
  attached_.push_back(&tracks);
}

void TraceDrain::open_file() {
  path_ = expand_pattern(host_.setup.trace_file, host_.setup.pid);
  const std::optional<int> named = base::descriptor_named_by(path_);
  // A copy shares the program's position in the file. What the program has opened since is opened anew.
  base::Descriptor file(!named    ? outputs_.open_trace(path_)
                        : stream_ ? stream_.release()
                                  : outputs_.reopen(*named));
  if (!file) {
    succeeds(absl::InternalError(base::cannot_write(path_, errno)));
    return;
  }
  const uint32_t pid = host_.setup.pid;
  file_.write_to(timeline::make_trace_writer(
                     {file.release(), path_, pid, host_.proc.thread_name(pid), named.has_value()}),
                 options::trace_format_of(path_) != options::TraceFormat::Text);
}

bool TraceDrain::succeeds(const absl::Status& status) {
  if (!status.ok() && !std::exchange(has_failed_, true)) say(std::string(status.message()));
  return !has_failed_;
}

void TraceDrain::define_new_functions() {
  for (; path_.empty() && known_functions_ < host_.functions.traced.size(); ++known_functions_) {
    if (host_.functions.traced[known_functions_].info.on_demand == 0 && host_.setup.trace_file[0] != '\0')
      open_file();
  }
  for (TraceTracks* tracks : attached_) tracks->define_new_functions();
}

void TraceDrain::find_origin(uint64_t now) {
  uint64_t origin = UINT64_MAX;
  for (const Ring& ring : host_.blocks.trace_rings) {
    const uint64_t count = std::min<uint64_t>(ring.reader.available(), ring.reader.capacity());
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t word = ring.reader.peek(i);
      if (!file_.is_timed(word)) continue;
      origin = std::min(origin, wire::count_of(word, now));
      break;
    }
  }
  if (origin != UINT64_MAX) file_.set_origin(origin);
}

bool TraceDrain::drain(absl::FunctionRef<void()> show_progress) {
  host_.blocks.read_new();
  std::vector<uint64_t> available;
  available.reserve(host_.blocks.trace_rings.size());
  for (const Ring& ring : host_.blocks.trace_rings) available.push_back(ring.reader.available());
  host_.blocks.read_new();
  define_new_functions();
  const uint64_t now = host_.clock.now();
  if (file_.lacks_origin()) find_origin(now);

  bool is_flowing = false;
  for (size_t i = 0; i < available.size() && host_.memory.is_intact(); ++i) {
    Ring& ring = host_.blocks.trace_rings[i];
    if (available[i] > ring.reader.capacity()) host_.memory.note_damage();
    is_flowing |= available[i] > ring.reader.capacity() / 4;
    for (uint64_t left = available[i]; left != 0 && host_.memory.is_intact(); left -= words_.size()) {
      words_.resize(std::min<uint64_t>(left, kChunk));
      ring.reader.pop(words_.data(), words_.size());
      for (TraceTracks* tracks : attached_) {
        if (host_.memory.check(ring.shared)) tracks->convert(i, words_, now);
      }
    }
    if (available[i] == 0) continue;
    show_progress();
    host_.blocks.announce_room(ring);
  }
  return is_flowing;
}

bool TraceDrain::flush() { return succeeds(file_.flush()); }

void TraceDrain::end(bool summarises) {
  if (!file_.has_writer()) return;
  file_.cut_open_calls();
  const bool is_written = flush();
  if (!summarises || !is_written) return;
  uint64_t dropped = 0;
  for (const Ring& ring : host_.blocks.trace_rings) dropped += ring.shared->lost.load();
  say(absl::StrCat(path_, ": ", counted(file_.event_count(), "event"),
                   dropped != 0 ? "; " + counted(dropped, "event") + " dropped" : ""));
}

void TraceDrain::finish() { succeeds(file_.finish()); }

}  // namespace nexus::collector
