// The memory that a process shares with the collector. The program can overwrite it, so nothing in it is trusted.
#pragma once

#include <span>

#include "wire/header.h"

namespace nexus::collector {

// A block's payload, with the size that it had when it was found.
template <class Payload>
struct Guarded {
  wire::Block* block;
  size_t size;

  Payload* operator->() const { return block->payload<Payload>(); }
  Payload& operator*() const { return *block->payload<Payload>(); }
};

class SharedMemory {
 public:
  // `bytes` starts with a header of this version.
  explicit SharedMemory(std::span<std::byte> bytes);

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  [[nodiscard]] wire::Header& header() const { return *reinterpret_cast<wire::Header*>(bytes_.data()); }
  // A checked copy of the header's.
  [[nodiscard]] const wire::Setup& setup() const { return setup_; }
  // Copies the signal that the probe has settled on into setup(). Returns false if there is none yet.
  bool learn_signal();
  [[nodiscard]] bool is_confined() const { return header().is_confined.load() != 0; }
  [[nodiscard]] bool listens() const { return setup_.listen.kind != wire::ListenAddress::Kind::None; }
  // `count` words from `offset` on. The result is empty, and counts as damage, if they are not all there.
  std::span<uint64_t> words_at(uint64_t offset, size_t count);

  // These two end the sleep of the session's watcher and of its main loop.
  void wake_watcher() const;
  void ring_doorbell() const;

  // Once the program has overwritten anything, nothing more is read.
  bool is_intact();
  void note_damage() { damaged_ = true; }
  // Checks the guard zones around a block, and returns whether all memory seems intact.
  template <class Payload>
  bool check(const Guarded<Payload>& each) {
    if (!each.block->front.intact() || !each.block->back(each.size).intact()) note_damage();
    return !damaged_;
  }

 private:
  std::span<std::byte> bytes_;
  wire::Setup setup_;
  bool knows_signal_ = false;
  bool damaged_ = false;
};

// Lets the probe's threads go on that wait for this ticket or an earlier one.
void answer(wire::Request& request, uint32_t ticket);

}  // namespace nexus::collector
