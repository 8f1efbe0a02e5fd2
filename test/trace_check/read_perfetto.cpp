// Follows the schema's rules for sequences: defaults, interned names and incremental clocks.
#include <fcntl.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>

#include <iostream>
#include <unordered_map>

#include "perfetto_trace.pb.h"
#include "replay.h"

namespace trace_check {
namespace {

using perfetto::protos::TracePacket;
using perfetto::protos::TrackEvent;

constexpr uint32_t kStateCleared = 1;
constexpr uint32_t kNeedsState = 2;
constexpr uint32_t kTraceClock = 6;

struct Sequence {
  uint64_t track = 0;
  uint32_t clock = 0;
  Time time;
  std::unordered_map<uint64_t, std::string> names;
};

struct AsyncBegin {
  std::string name;
  uint64_t time_ns;
  size_t arguments;
};

bool is_fully_known(const google::protobuf::Message& message) {
  const std::unique_ptr<google::protobuf::Message> known(message.New());
  known->CopyFrom(message);
  known->DiscardUnknownFields();
  return known->ByteSizeLong() == message.ByteSizeLong();
}

class Decoder {
 public:
  explicit Decoder(Replay& replay) : replay_(replay) {}

  void read(const TracePacket& packet) {
    require(packet.trusted_packet_sequence_id() != 0, "a packet has no sequence");
    const bool is_plain_event = packet.has_track_event() && packet.track_event().debug_annotations().empty();
    require(is_plain_event ? packet.unknown_fields().empty() && packet.track_event().unknown_fields().empty()
                           : is_fully_known(packet),
            "a field is not in the schema");
    if (packet.has_track_descriptor()) {
      describe(packet.track_descriptor());
      return;
    }
    if (packet.sequence_flags() == kStateCleared) {
      start(packet);
      return;
    }
    if (packet.track_event().type() == TrackEvent::TYPE_INSTANT) return read_flow(packet);
    const auto sequence = sequences_.find(packet.trusted_packet_sequence_id());
    require(sequence != sequences_.end() && packet.sequence_flags() == kNeedsState,
            "a sequence has no state");
    for (const auto& name : packet.interned_data().event_names()) {
      require(name.iid() != 0 && sequence->second.names.emplace(name.iid(), name.name()).second,
              "a name's id is zero or taken");
    }
    if (packet.has_track_event()) read_event(sequence->second, packet);
  }

 private:
  void describe(const perfetto::protos::TrackDescriptor& track) {
    if (track.has_process()) {
      process_track_ = track.uuid();
      pid_ = track.process().pid();
      replay_.process_name = track.process().process_name();
      return;
    }
    if (track.has_name()) {
      require(track.parent_uuid() == process_track_, "a track is not of the process");
      if (track.name().ends_with(" (coroutine)")) {
        async_tracks_[track.uuid()];
        return;
      }
      // It passes for a thread, with an id that none has.
      replay_.threads[tids_[track.uuid()] = UINT32_MAX - static_cast<uint32_t>(tids_.size())].name =
          track.name();
      return;
    }
    require(track.uuid() != 0 && pid_ != 0 && track.thread().pid() == pid_, "a thread is not of the process");
    const auto tid = static_cast<uint32_t>(track.thread().tid());
    require(tids_.emplace(track.uuid(), tid).first->second == tid, "two threads share a track");
    if (track.thread().has_thread_name()) replay_.threads[tid].name = track.thread().thread_name();
  }

  void start(const TracePacket& packet) {
    Sequence& sequence = sequences_[packet.trusted_packet_sequence_id()] = {};
    sequence.track = packet.trace_packet_defaults().track_event_defaults().track_uuid();
    sequence.clock = packet.trace_packet_defaults().timestamp_clock_id();
    bool is_incremental = false;
    for (const auto& clock : packet.clock_snapshot().clocks()) {
      if (clock.clock_id() == kTraceClock) sequence.time = clock.timestamp();
      if (clock.clock_id() == sequence.clock) is_incremental = clock.is_incremental();
    }
    require(is_incremental && sequence.clock >= 64 && sequence.clock < 128,
            "a sequence has no clock of its own");
  }

  void read_flow(const TracePacket& packet) {
    const TrackEvent& event = packet.track_event();
    const uint32_t tid = tids_.at(event.track_uuid());
    for (const uint64_t flow : event.flow_ids())
      require(flow_starts_.emplace(flow, tid).second, "two flows share an id");
    for (const uint64_t flow : event.terminating_flow_ids())
      std::cout << "flow from=" << flow_starts_.at(flow) << " to=" << tid << " at_ns=" << packet.timestamp()
                << "\n";
  }

  void read_event(Sequence& sequence, const TracePacket& packet) {
    const TrackEvent& event = packet.track_event();
    require(packet.has_timestamp() && sequence.time.has_value(), "an event has no time on the trace's clock");
    sequence.time = sequence.time.value_or(0) + packet.timestamp();
    if (const auto track = async_tracks_.find(sequence.track); track != async_tracks_.end())
      return read_async_event(sequence, event, track->second);
    const uint32_t tid = tids_.at(sequence.track);
    if (event.type() == TrackEvent::TYPE_SLICE_BEGIN) {
      replay_.open(tid, sequence.names.at(event.name_iid()), sequence.time);
      return;
    }
    require(event.type() == TrackEvent::TYPE_SLICE_END, "an event is of no known kind");
    std::string_view verb = "exit";
    for (const auto& annotation : event.debug_annotations()) {
      if (annotation.name() == "ended_by") verb = annotation.string_value();
    }
    replay_.close(tid, verb, sequence.time);
  }

  void read_async_event(const Sequence& sequence, const TrackEvent& event, std::optional<AsyncBegin>& open) {
    const uint64_t time_ns = sequence.time.value_or(0);
    require(open.has_value() == (event.type() == TrackEvent::TYPE_SLICE_END),
            "async slices overlap on a track");
    if (open) {
      replay_.add_async(open->name, open->time_ns, time_ns, open->arguments);
      open.reset();
    } else {
      open = {sequence.names.at(event.name_iid()), time_ns,
              static_cast<size_t>(event.debug_annotations_size())};
    }
  }

  Replay& replay_;
  std::unordered_map<uint64_t, std::optional<AsyncBegin>> async_tracks_;
  int32_t pid_ = 0;
  uint64_t process_track_ = 0;
  std::unordered_map<uint64_t, uint32_t> tids_;         // by track
  std::unordered_map<uint64_t, uint32_t> flow_starts_;  // the tid of each
  std::unordered_map<uint32_t, Sequence> sequences_;
};

}  // namespace

// A packet at a time, because one message cannot exceed 2 GB.
void read_perfetto(const std::string& path, Replay& replay) {
  constexpr uint32_t kPacketTag = (perfetto::protos::Trace::kPacketFieldNumber << 3) | 2;
  google::protobuf::io::FileInputStream file(open(path.c_str(), O_RDONLY | O_CLOEXEC), 1 << 18);
  file.SetCloseOnDelete(true);
  Decoder decoder(replay);
  TracePacket packet;
  while (true) {
    google::protobuf::io::CodedInputStream input(&file);
    const uint32_t tag = input.ReadTag();
    if (tag == 0 && input.ConsumedEntireMessage()) return;
    packet.Clear();
    require(
        tag == kPacketTag && google::protobuf::util::ParseDelimitedFromCodedStream(&packet, &input, nullptr),
        "a packet is cut or damaged");
    decoder.read(packet);
  }
}

}  // namespace trace_check
