// Builds one record in an outlet's scratch memory, part by part in the order of wire/record.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "probe/core/thread.h"
#include "wire/record.h"

namespace nexus::probe {

// The most words of stack that go into a record itself.
constexpr size_t kInlineStackWords = 4096;

// Allocates the outlet if it is new.
bool open_outlet(RecordOutlet& outlet, uint32_t slot, size_t ring_words);

// The scratch memory is shared, so every size is kept here, where the program cannot reach it by mistake.
class RecordBuilder {
 public:
  RecordBuilder(RecordOutlet& outlet, wire::RecordKind kind, uint32_t tid, uint64_t time);

  wire::RecordHeader& header() { return header_; }
  [[nodiscard]] size_t room_in_ring() const { return outlet_.ring.room(); }
  [[nodiscard]] bool ring_is_filling() const { return room_in_ring() < outlet_.ring.capacity() / 4 * 3; }

  // Lists the scopes that want a sample of the thread. Returns whether there are any.
  bool add_scopes(const Thread& thread, bool files_want_samples, const Scope* ended = nullptr);

  // Where the next part goes. The caller fills it and then says how much it used.
  [[nodiscard]] uint64_t* end() const { return end_; }
  void add_frames(size_t count, wire::Ending ending);
  void add_tail(size_t count, wire::Ending ending);
  void add_stack(size_t words);
  // These two do the same for a copy that lies outside the record. The first returns null if there is no room.
  uint64_t* room_for_deep_stack(size_t words);
  void add_deep_stack(size_t words);
  void add_general_registers(const ucontext_t& context);
  void add_awaiters(const wire::RunningCoroutine& running);

  // Fingerprints the modules that can be unloaded among those that any word so far points into.
  void add_fingerprints();

  // Returns false if the ring had no room.
  bool send();
  // The same, but the ring's last quarter takes no stacks, and ever fewer samples. Those tell whose time is lost, however
  // long the collector stays away, and leave room for the clock reading with which the thread ends.
  bool send_or_thin_out();

 private:
  [[nodiscard]] wire::DeepStack& deep_stack() const;
  void fingerprint_all(std::span<const uint64_t> words, const Extent& heap,
                       std::span<wire::Fingerprint> fingerprints);
  void fingerprint(uint64_t address, std::span<wire::Fingerprint> fingerprints);

  RecordOutlet& outlet_;
  wire::RecordHeader header_{};
  uint64_t* end_;
  uint64_t* code_;
  RecentModules unloadable_{};  // that this record has met
};

}  // namespace nexus::probe
