// Perfetto's protobuf. Each thread is a packet sequence with its own default track, interned names and
// incremental clock, which brings an event down to about 13 bytes.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

#include "timeline/format_writer.h"
#include "timeline/perfetto_fields.h"
#include "timeline/proto_encoding.h"
#include "timeline/stretch.h"

namespace nexus::timeline::perfetto {
namespace {

constexpr size_t kLongestEvent = 127;
constexpr size_t kEventsAtOnce = 128;
constexpr uint32_t kProcessSequence = 1;

struct Sequence {
  uint32_t id = 0;
  uint64_t time_ns = 0;
  std::vector<uint8_t> interned;  // by function
};

// Perfetto keeps 0 for "none".
uint64_t iid_of(uint32_t function) { return uint64_t{function} + 1; }

std::string ended_by(std::string_view cause) {
  return bytes_field(event::kAnnotations, bytes_field(annotation::kName, "ended_by") +
                                              bytes_field(annotation::kStringValue, cause));
}

std::string annotations_of(const Arguments& arguments) {
  std::string fields;
  for (const Argument& argument : arguments) {
    fields += bytes_field(
        event::kAnnotations,
        bytes_field(annotation::kName, argument.key) +
            (argument.number ? number_field(annotation::kSignedValue, static_cast<uint64_t>(*argument.number))
                             : bytes_field(annotation::kStringValue, argument.text)));
  }
  return fields;
}

char* put_earlier(char* at, uint64_t earlier_ns) {
  char* const start = put_header(at, event::kAnnotations, 0);
  at = put(put_header(start, annotation::kName, kEarlierKey.size()), kEarlierKey);
  return close_short_message(start, put_number(at, annotation::kNumberValue, earlier_ns));
}

// Every file says the same of its clocks, and its first step leads from the boot to the first event. Files can
// then be joined in any order, and Perfetto sees no clock go back.
std::string clock_at_zero(uint64_t id, bool incremental) {
  return bytes_field(snapshot::kClocks, number_field(clock::kId, id) + number_field(clock::kTimestamp, 0) +
                                            number_field(clock::kIsIncremental, incremental ? 1 : 0));
}

class Writer final : public FormatWriter {
 public:
  explicit Writer(const Destination& destination) : FormatWriter(destination), pid_(destination.pid) {
    describe_track(kProcessSequence, track::kProcess,
                   number_field(process::kPid, pid_) +
                       bytes_field(process::kName, base::printable(destination.process_name)));
  }

  void name_thread(uint32_t tid, std::string_view name) override {
    describe_thread(sequence_of(tid).id, tid, bytes_field(thread::kName, base::printable(name)));
  }
  void name_track(uint32_t id, std::string_view name) override {
    describe_track(sequence_of(id, /*is_thread=*/false).id, track::kName, base::printable(name),
                   number_field(track::kParentUuid, uuid_of(kProcessSequence)));
  }
  void end_thread(uint32_t tid) override { sequences_.erase(tid); }

  // A flow joins two instants. They go on the process's sequence, whose times are absolute and need no order.
  void write_wake_up(uint32_t waker, uint32_t woken, uint64_t time_ns) override {
    const uint64_t flow = uuid_of(++last_flow_);
    const auto write_instant = [&](uint32_t tid, std::string_view name, int flow_field) {
      const std::string fields = number_field(event::kType, event::kInstant) +
                                 number_field(event::kTrackUuid, uuid_of(sequence_of(tid).id)) +
                                 bytes_field(event::kName, name) + fixed64_field(flow_field, flow);
      write_packet(kProcessSequence, number_field(packet::kTimestamp, origin_ns() + time_ns) +
                                         bytes_field(packet::kTrackEvent, fields));
    };
    write_instant(waker, "[wakes]", event::kFlowIds);
    write_instant(woken, "[woken]", event::kTerminatingFlowIds);
  }

  void write(uint32_t tid, std::span<const Event> events) override {
    Sequence& sequence = sequence_of(tid);
    while (!events.empty()) {
      if (opens_slice(events[0].kind)) intern(sequence, events[0].function);
      if (events[0].has_arguments) {
        begin_with_arguments(sequence, events[0]);
        events = events.subspan(1);
        continue;
      }
      events = events.subspan(write_some(sequence, events.first(std::min(events.size(), kEventsAtOnce))));
    }
  }

  void write_async(const std::vector<AsyncSlice>& slices) override {
    for (const AsyncSlice& slice : slices) {
      const Event events[] = {
          {slice.from_ns, 0, slice.function, 0, EventKind::Enter, true, false, !slice.arguments.empty()},
          {slice.until_ns, 0, slice.function, 0, EventKind::Exit, true}};
      add_arguments({slice.arguments});
      write(take_lane(slice), events);
    }
  }

 private:
  // Slices on one track must not overlap, so each function has as many tracks as it has calls at once. Perfetto shows
  // tracks of one name as one.
  uint32_t take_lane(const AsyncSlice& slice) {
    std::multimap<uint64_t, uint32_t>& lanes = lanes_[slice.function];
    const auto later = lanes.lower_bound(slice.from_ns);
    const bool is_new = later == lanes.begin();
    const uint32_t lane = is_new ? ++last_lane_ : lanes.extract(std::prev(later)).mapped();
    if (is_new) name_track(lane, name_of(slice.function).append(kAsyncTrackSuffix));
    lanes.emplace(slice.until_ns, lane);
    return lane;
  }

  // Stops before an event that has arguments or whose function is not interned, and returns how many it has written. A store of a byte may
  // change any member, for all that the compiler knows, so the loop works on copies.
  size_t write_some(Sequence& sequence, std::span<const Event> events) {
    char* at = output().reserve(kLongestEvent * events.size());
    const std::span<const uint8_t> interned = sequence.interned;
    const uint64_t origin = origin_ns();
    uint64_t last_ns = sequence.time_ns;
    char common[16] = {};
    char* end = put_number(common, packet::kSequenceId, sequence.id);
    end = put_header(put_number(end, packet::kSequenceFlags, packet::kNeedsState), packet::kTrackEvent, 0);
    const ptrdiff_t common_size = end - common;
    size_t count = 0;
    for (; count < events.size(); ++count) {
      const Event next = events[count];
      const bool opens = opens_slice(next.kind);
      if (next.has_arguments) break;
      if (opens && (next.function >= interned.size() || interned[next.function] == 0)) break;
      const uint64_t time_ns = std::max(origin + next.time_ns, last_ns);
      char* const packet_start = put_header(at, trace::kPacket, 0);
      at = put_number(packet_start, packet::kTimestamp, time_ns - last_ns);
      last_ns = time_ns;
      std::memcpy(at, common, sizeof common);
      char* const event_start = at + common_size;
      if (opens) {
        at = put_number(put_number(event_start, event::kType, event::kSliceBegin), event::kNameIid,
                        iid_of(next.function));
      } else {
        at = put_number(event_start, event::kType, event::kSliceEnd);
        if (next.kind != EventKind::Exit || next.is_stretch) [[unlikely]]
          at = put_annotations(at, events[count]);
      }
      close_short_message(packet_start, close_short_message(event_start, at));
    }
    output().commit(at);
    sequence.time_ns = last_ns;
    return count;
  }

  [[gnu::noinline]] char* put_annotations(char* at, const Event& end) const {
    if (end.kind == EventKind::Throw) at = put(at, ended_by_throw_);
    if (end.kind == EventKind::Suspend) at = put(at, ended_by_suspend_);
    return end.is_stretch ? put_earlier(at, end.earlier_ns) : at;
  }

  [[nodiscard]] std::string spell_function(uint32_t id, std::string_view name) const override {
    return bytes_field(
        packet::kInternedData,
        bytes_field(interned::kEventNames, number_field(interned::kIid, iid_of(id)) +
                                               bytes_field(interned::kName, base::printable(name))));
  }

  void begin_with_arguments(Sequence& sequence, const Event& begin) {
    const uint64_t time_ns = std::max(origin_ns() + begin.time_ns, sequence.time_ns);
    const std::string fields = number_field(event::kType, event::kSliceBegin) +
                               number_field(event::kNameIid, iid_of(begin.function)) +
                               annotations_of(take_arguments());
    write_packet(sequence.id, number_field(packet::kTimestamp, time_ns - sequence.time_ns) +
                                  number_field(packet::kSequenceFlags, packet::kNeedsState) +
                                  bytes_field(packet::kTrackEvent, fields));
    sequence.time_ns = time_ns;
  }

  void intern(Sequence& sequence, uint32_t function) {
    if (function < sequence.interned.size() && sequence.interned[function] != 0) return;
    sequence.interned.resize(std::max(sequence.interned.size(), size_t{function} + 1));
    sequence.interned[function] = 1;
    write_packet(
        sequence.id,
        number_field(packet::kSequenceFlags, packet::kNeedsState).append(spelling_of(function).view()));
  }

  Sequence& sequence_of(uint32_t tid, bool is_thread = true) {
    const auto [found, is_new] = sequences_.try_emplace(tid);
    Sequence& sequence = found->second;
    if (!is_new) return sequence;
    sequence.id = ++last_sequence_;
    const std::string default_track =
        bytes_field(defaults::kTrackEvent, number_field(event::kTrackUuid, uuid_of(sequence.id)));
    write_packet(sequence.id,
                 number_field(packet::kSequenceFlags, packet::kStateCleared) +
                     bytes_field(packet::kDefaults,
                                 default_track + number_field(defaults::kClockId, clock::kFirstOfSequence)) +
                     bytes_field(packet::kClockSnapshot, clock_at_zero(clock::kBootTime, false) +
                                                             clock_at_zero(clock::kFirstOfSequence, true)));
    if (is_thread) describe_thread(sequence.id, tid, "");
    return sequence;
  }

  [[nodiscard]] uint64_t uuid_of(uint32_t sequence) const { return (uint64_t{pid_} << 32) | sequence; }

  void describe_thread(uint32_t sequence, uint32_t tid, const std::string& name_field) {
    describe_track(sequence, track::kThread,
                   number_field(thread::kPid, pid_) + number_field(thread::kTid, tid) + name_field);
  }

  // Descriptors need no clock and no interned data, so all go on the process's sequence.
  void describe_track(uint32_t sequence, int kind, std::string_view descriptor,
                      const std::string& parent = "") {
    write_packet(kProcessSequence,
                 bytes_field(packet::kTrackDescriptor, number_field(track::kUuid, uuid_of(sequence)) +
                                                           bytes_field(kind, descriptor) + parent));
  }

  void write_packet(uint32_t sequence, const std::string& fields) {
    output().append(bytes_field(trace::kPacket, number_field(packet::kSequenceId, sequence) + fields));
  }

  const std::string ended_by_throw_ = ended_by("throw");
  const std::string ended_by_suspend_ = ended_by("suspend");
  uint32_t pid_;
  uint32_t last_flow_ = 0;
  uint32_t last_lane_ = 1U << 31;  // no thread has such an id
  absl::flat_hash_map<uint32_t, std::multimap<uint64_t, uint32_t>>
      lanes_;  // by function, and by their last slice's end
  uint32_t last_sequence_ = kProcessSequence;
  absl::flat_hash_map<uint32_t, Sequence> sequences_;
};

}  // namespace
}  // namespace nexus::timeline::perfetto

namespace nexus::timeline {

std::unique_ptr<TraceWriter> make_perfetto_writer(const Destination& destination) {
  return std::make_unique<perfetto::Writer>(destination);
}

}  // namespace nexus::timeline
