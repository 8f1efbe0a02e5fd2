#include "profile/perfetto_reader.h"

#include "profile/proto_fields.h"
#include "timeline/perfetto_fields.h"
#include "timeline/stretch.h"

namespace nexus::profile {
namespace {

namespace perfetto = timeline::perfetto;

constexpr size_t kBytesPerEntry = 128;

absl::Status foreign_trace_error() {
  return absl::InvalidArgumentError("a Perfetto trace that Nexus did not write; only its own can be read");
}

}  // namespace

bool looks_like_perfetto(std::string_view head) {
  // Both formats begin with a message in field 1. In pprof that is a sample type, whose fields are 1 and 2.
  ProtoFields fields(head);
  if (!fields.next() || fields.number() != perfetto::trace::kPacket || !fields.is_delimited()) return false;
  bool has_packet_field = false;
  ProtoFields packet(fields.payload());
  while (packet.next()) has_packet_field |= packet.number() == perfetto::packet::kSequenceId;
  return has_packet_field && packet.end() == ProtoFields::End::Whole;
}

struct PerfettoReader::Packet {
  uint64_t sequence = 0;
  uint64_t flags = 0;
  uint64_t elapsed_ns = 0;
  std::string_view defaults;
  std::string_view interned;
  std::string_view track;
  std::string_view event;
};

void PerfettoReader::refuse(const std::string& cause) {
  status_.Update(absl::InvalidArgumentError("bad Perfetto trace: " + cause));
}

template <class Visit>
void PerfettoReader::for_each_field(std::string_view message, Visit visit) {
  ProtoFields fields(message);
  while (fields.next()) visit(fields);
  if (fields.end() != ProtoFields::End::Whole) refuse("a packet is malformed");
}

uint64_t PerfettoReader::number_in(std::string_view message, int field) {
  uint64_t number = 0;
  for_each_field(message,
                 [&](const ProtoFields& at) { number = at.number() == field ? at.varint() : number; });
  return number;
}

std::string_view PerfettoReader::bytes_in(std::string_view message, int field) {
  std::string_view bytes;
  for_each_field(message,
                 [&](const ProtoFields& at) { bytes = at.number() == field ? at.payload() : bytes; });
  return bytes;
}

void PerfettoReader::read_track(std::string_view descriptor) {
  has_process_ |= !bytes_in(descriptor, perfetto::track::kProcess).empty();
  const std::string_view thread = bytes_in(descriptor, perfetto::track::kThread);
  if (number_in(descriptor, perfetto::track::kParentUuid) != 0 &&
      threads_.try_emplace(number_in(descriptor, perfetto::track::kUuid)).second)
    budget_.charge(kBytesPerEntry);
  if (thread.empty()) return;
  const auto tid = static_cast<uint32_t>(number_in(thread, perfetto::thread::kTid));
  if (threads_.insert_or_assign(number_in(descriptor, perfetto::track::kUuid), tid).second)
    budget_.charge(kBytesPerEntry);
  trace_.name_thread(tid, bytes_in(thread, perfetto::thread::kName));
}

void PerfettoReader::read_names(Sequence& sequence, std::string_view interned) {
  for_each_field(interned, [&](const ProtoFields& entry) {
    if (entry.number() != perfetto::interned::kEventNames) return;
    const std::string_view name = bytes_in(entry.payload(), perfetto::interned::kName);
    sequence.names[number_in(entry.payload(), perfetto::interned::kIid)] = name;
    budget_.charge(name.size() + kBytesPerEntry);
  });
}

void PerfettoReader::read_end(uint32_t tid, int64_t time_ns, std::string_view event) {
  bool suspends = false;
  std::optional<uint64_t> earlier_ns;
  for_each_field(event, [&](const ProtoFields& at) {
    if (at.number() != perfetto::event::kAnnotations) return;
    suspends |= bytes_in(at.payload(), perfetto::annotation::kStringValue) == "suspend";
    if (bytes_in(at.payload(), perfetto::annotation::kName) == timeline::kEarlierKey)
      earlier_ns = number_in(at.payload(), perfetto::annotation::kNumberValue);
  });
  if (earlier_ns.value_or(0) > kLatestTraceNs) return refuse("a time is too large");
  if (!trace_.end_slice(tid, time_ns, suspends, earlier_ns)) refuse("a call ends that has not begun");
}

void PerfettoReader::read_event(Sequence& sequence, const Packet& packet) {
  // The ends of a wake-up's arrow take no time.
  if (sequence.track == 0 && number_in(packet.event, perfetto::event::kType) == perfetto::event::kInstant)
    return;
  const auto thread = threads_.find(sequence.track);
  if (thread == threads_.end()) return status_.Update(foreign_trace_error());
  if (!thread->second) return;
  const uint32_t tid = *thread->second;
  if (packet.elapsed_ns > kLatestTraceNs - sequence.time_ns) return refuse("a time is too large");
  sequence.time_ns += packet.elapsed_ns;
  const auto time_ns = static_cast<int64_t>(sequence.time_ns);

  const uint64_t type = number_in(packet.event, perfetto::event::kType);
  if (type == perfetto::event::kSliceBegin) {
    const auto name = sequence.names.find(number_in(packet.event, perfetto::event::kNameIid));
    if (name == sequence.names.end()) return refuse("an event's name is missing");
    trace_.begin_slice(tid, name->second, time_ns);
  } else if (type == perfetto::event::kSliceEnd) {
    read_end(tid, time_ns, packet.event);
  } else {
    status_.Update(foreign_trace_error());
  }
}

void PerfettoReader::read_packet(std::string_view bytes) {
  namespace field = perfetto::packet;
  Packet packet;
  for_each_field(bytes, [&](const ProtoFields& at) {
    if (at.number() == field::kSequenceId) packet.sequence = at.varint();
    if (at.number() == field::kSequenceFlags) packet.flags = at.varint();
    if (at.number() == field::kTimestamp) packet.elapsed_ns = at.varint();
    if (at.number() == field::kDefaults) packet.defaults = at.payload();
    if (at.number() == field::kInternedData) packet.interned = at.payload();
    if (at.number() == field::kTrackDescriptor) packet.track = at.payload();
    if (at.number() == field::kTrackEvent) packet.event = at.payload();
  });
  if (!packet.track.empty()) read_track(packet.track);
  // Nexus describes its process first. Other producers count time in ways that this reader would get wrong.
  if (!has_process_) return status_.Update(foreign_trace_error());

  const auto [entry, is_new] = sequences_.try_emplace(packet.sequence);
  if (is_new) budget_.charge(2 * kBytesPerEntry);
  Sequence& sequence = entry->second;
  if ((packet.flags & field::kStateCleared) != 0) {
    sequence = {};
    sequence.track =
        number_in(bytes_in(packet.defaults, perfetto::defaults::kTrackEvent), perfetto::event::kTrackUuid);
  }
  if (!packet.interned.empty()) read_names(sequence, packet.interned);
  if (!packet.event.empty() && status_.ok()) read_event(sequence, packet);
}

absl::Status PerfettoReader::feed(std::string_view bytes) {
  unread_ += bytes;
  size_t used = 0;
  ProtoFields packets(unread_);
  for (; status_.ok() && packets.next(); used += packets.encoded().size()) {
    if (packets.number() != perfetto::trace::kPacket || !packets.is_delimited())
      refuse("a packet is malformed");
    if (packets.payload().size() > kLargestRecord) refuse("a packet is larger than the limit of 4 MiB");
    if (status_.ok()) read_packet(packets.payload());
    if (budget_.exceeded() || trace_.is_too_large()) status_.Update(MemoryBudget::error());
  }
  if (packets.end() == ProtoFields::End::Malformed) refuse("a packet is malformed");
  unread_.erase(0, used);
  if (unread_.size() > kLargestRecord + kBytesPerEntry) refuse("a packet is larger than the limit of 4 MiB");
  return status_;
}

absl::StatusOr<Reading> PerfettoReader::finish() {
  if (!unread_.empty()) refuse("it is cut short");
  if (!status_.ok()) return status_;
  return trace_.finish_slices();
}

}  // namespace nexus::profile
