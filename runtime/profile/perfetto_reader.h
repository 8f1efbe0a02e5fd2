// Reads the .pftrace files that Nexus writes, also several of them joined into one.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "profile/reading.h"
#include "profile/trace_log_reader.h"

namespace nexus::profile {

// Whether a file that starts with `head` is a Perfetto trace, from any producer.
bool looks_like_perfetto(std::string_view head);

class PerfettoReader {
 public:
  explicit PerfettoReader(const TracePart& part = {}) : trace_(part) {}
  // Takes the next piece of the file, which may end in the middle of a packet.
  absl::Status feed(std::string_view bytes);
  absl::StatusOr<Reading> finish();

 private:
  // Each thread writes a sequence of packets, with its own clock and its own numbers for names.
  struct Sequence {
    uint64_t track = 0;
    uint64_t time_ns = 0;
    absl::flat_hash_map<uint64_t, std::string> names;
  };
  struct Packet;

  void refuse(const std::string& cause);
  template <class Visit>
  void for_each_field(std::string_view message, Visit visit);
  uint64_t number_in(std::string_view message, int field);
  std::string_view bytes_in(std::string_view message, int field);
  void read_packet(std::string_view bytes);
  void read_track(std::string_view descriptor);
  void read_names(Sequence& sequence, std::string_view interned);
  void read_end(uint32_t tid, int64_t time_ns, std::string_view event);
  void read_event(Sequence& sequence, const Packet& packet);

  absl::Status status_;
  std::string unread_;
  bool has_process_ = false;
  absl::flat_hash_map<uint64_t, Sequence> sequences_;
  absl::flat_hash_map<uint64_t, std::optional<uint32_t>>
      threads_;  // by track; one that is no thread's has no id
  MemoryBudget budget_;
  TraceLogReader trace_;
};

}  // namespace nexus::profile
