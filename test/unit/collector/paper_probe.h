// Shared memory that a test fills as a probe would, and the collector's view of it. Its counts are nanoseconds.
#pragma once

#include <unistd.h>

#include <bit>

#include "collector/process/host.h"
#include "recorded_process.h"

namespace nexus::collector {

class PaperProbe {
 public:
  [[nodiscard]] wire::Header& header() { return *reinterpret_cast<wire::Header*>(lines_.data()); }

  template <class Payload>
  Payload& add_block(wire::BlockKind kind, uint32_t slot = 0, uint32_t function = 0, size_t extra = 0) {
    const size_t size = (sizeof(Payload) + extra + 7) / 8 * 8;
    auto* block = reinterpret_cast<wire::Block*>(reinterpret_cast<char*>(lines_.data()) + used_);
    *block = {header().newest_block, size, kind, slot, function, 0, {}};
    block->front.fill();
    block->back(size).fill();
    header().newest_block =
        std::exchange(used_, used_ + ((sizeof *block + size + sizeof(wire::Guard) + 63) / 64 * 64));
    return *block->payload<Payload>();
  }
  void add_function(uint32_t index, wire::FunctionInfo options, const std::string& file = "file") {
    const std::string text = "f" + file;
    options.name_size = 1;
    options.file_size = static_cast<uint32_t>(file.size());
    auto& info = add_block<wire::FunctionInfo>(wire::BlockKind::ProfiledFunction, 0, index, text.size()) =
        options;
    text.copy(reinterpret_cast<char*>(&info + 1), text.size());
  }
  wire::Tally& add_tally(uint32_t slot, uint32_t function) {
    add_block<wire::ThreadSlot>(wire::BlockKind::Thread, slot).tid = 100 + slot;
    auto& tally = add_block<wire::Tally>(wire::BlockKind::Tally, slot, function);
    tally.min = UINT64_MAX;
    return tally;
  }
  wire::RingWriter add_ring(wire::BlockKind kind) {
    constexpr size_t kWords = 256;
    wire::RingWriter writer;
    writer.attach(&add_block<wire::Ring>(kind, 0, 0, kWords * 8), kWords);
    return writer;
  }
  template <class Item>
  static void push(wire::RingWriter& ring, const Item& item) {
    ring.push(reinterpret_cast<const uint64_t*>(&item), sizeof item / 8);
  }

 private:
  struct alignas(64) Line {
    char bytes[64];
  };

  std::span<std::byte> set_up() {
    header().magic = header().end_magic = wire::kMagic;
    wire::Setup& setup = header().setup;
    setup.pid = static_cast<uint32_t>(getpid());
    setup.machine = wire::kMachine;
    setup.signal = setup.max_depth = 32;
    setup.tick_ns = 4 * base::kMillisecond;
    setup.ns_per_count = 1;
    setup.follows_commands = 1;
    return std::as_writable_bytes(std::span(lines_));
  }

  std::vector<Line> lines_ = std::vector<Line>(size_t{1} << 14);
  size_t used_ = sizeof(wire::Header);

 public:
  Host host{set_up()};
};

}  // namespace nexus::collector
