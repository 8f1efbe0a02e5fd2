#include "collector/process/blocks.h"

#include <bit>
#include <cstring>

#include "options/values.h"
#include "wire/trace_event.h"

namespace nexus::collector {
namespace {

constexpr size_t kLargestBlock = size_t{64} << 20;

bool add_ring(std::deque<Ring>& rings, wire::Block& shared, size_t size) {
  if (size <= sizeof(wire::Ring)) return false;
  const size_t capacity = (size - sizeof(wire::Ring)) / 8;
  if (!std::has_single_bit(capacity)) return false;
  rings.push_back({{&shared, size}, wire::RingReader(shared.payload<wire::Ring>(), capacity)});
  return true;
}

}  // namespace

uint32_t Blocks::tid_in(uint32_t slot) const {
  const auto found = slots_by_number_.find(slot);
  return found != slots_by_number_.end() ? found->second->shared->tid.load() : 0;
}

void Blocks::announce_room(const Ring& ring) const {
  memory_.header().trace_progress.fetch_add(1);
  // The exchange orders the new position before the look at the flag.
  if (ring.shared->writer_waits.exchange(0) == 0) return;
  ring.shared->drains.fetch_add(1);
  base::futex_wake(ring.shared->drains);
}

void Blocks::read_new() {
  const uint64_t newest = memory_.header().newest_block.load(std::memory_order_acquire);
  std::vector<std::pair<wire::Block*, wire::Block>> found;
  for (uint64_t offset = newest; memory_.is_intact() && offset != newest_block_;) {
    constexpr size_t kOverhead = sizeof(wire::Block) + sizeof(wire::Guard);
    if (offset < sizeof(wire::Header) || offset % alignof(wire::Block) != 0 ||
        offset > memory_.bytes().size() - kOverhead || !seen_blocks_.insert(offset).second) {
      return memory_.note_damage();
    }
    auto* shared = reinterpret_cast<wire::Block*>(memory_.bytes().data() + offset);
    const wire::Block copy = *shared;
    if (copy.size % 8 != 0 ||
        copy.size > std::min(kLargestBlock, memory_.bytes().size() - kOverhead - offset) ||
        !memory_.check(Guarded<char>{shared, copy.size})) {
      return memory_.note_damage();
    }
    found.emplace_back(shared, copy);
    offset = copy.previous;
  }
  newest_block_ = newest;
  for (auto block = found.rbegin(); block != found.rend() && memory_.is_intact(); ++block) {
    if (!add_block(*block->first, block->second)) memory_.note_damage();
  }
}

bool Blocks::add_block(wire::Block& shared, const wire::Block& copy) {
  switch (copy.kind) {
    case wire::BlockKind::ProfiledFunction:
    case wire::BlockKind::TracedFunction:
      return add_function(shared, copy);
    case wire::BlockKind::Thread:
      if (copy.size != sizeof(wire::ThreadSlot)) return false;
      slots_by_number_[copy.thread] = &slots.emplace_back(Slot{{&shared, copy.size}, copy.thread});
      return true;
    case wire::BlockKind::Tally:
      if (copy.size != sizeof(wire::Tally) || copy.thread >= wire::kMaxThreads ||
          functions_.find(copy.function) == nullptr)
        return false;
      tallies.push_back({{&shared, copy.size},
                         copy.thread,
                         functions_.find(copy.function),
                         spill_at(shared.payload<wire::Tally>()->spill)});
      return true;
    case wire::BlockKind::SampleRing:
      return add_ring(sample_rings, shared, copy.size);
    case wire::BlockKind::CallRing:
      return add_ring(call_rings, shared, copy.size);
    case wire::BlockKind::TraceRing:
      return add_ring(trace_rings, shared, copy.size);
    case wire::BlockKind::HeapTally:
      if (copy.size != sizeof(wire::HeapTally) || functions_.find(copy.function) == nullptr) return false;
      heap_tallies.push_back({{&shared, copy.size}, functions_.find(copy.function)});
      return true;
    case wire::BlockKind::WorkTally:
      if (copy.size != sizeof(wire::WorkTally) || functions_.find(copy.function) == nullptr) return false;
      work_tallies.push_back({{&shared, copy.size}, functions_.find(copy.function)});
      return true;
    case wire::BlockKind::HeapRing:
      return add_ring(heap_rings, shared, copy.size);
    case wire::BlockKind::CoroutineCalls:
      coroutine_calls.push_back({{&shared, copy.size}});
      return true;
    case wire::BlockKind::CoroutineWaits:
      coroutine_waits.push_back({{&shared, copy.size}});
      return true;
    case wire::BlockKind::LabelTally:
      return labels.add(shared, copy, find_tally(copy.thread, copy.function));
    case wire::BlockKind::ValueNames:
    case wire::BlockKind::ValueTallies:
    case wire::BlockKind::ValueBuckets:
    case wire::BlockKind::LabelSets:
      return labels.add(shared, copy, nullptr);
    case wire::BlockKind::Scratch:
      break;
  }
  return false;
}

const wire::Tally* Blocks::find_tally(uint32_t slot, uint32_t function) const {
  // It is most likely one of the latest.
  const auto found = std::find_if(tallies.rbegin(), tallies.rend(), [&](const Tally& tally) {
    return tally.slot == slot && tally.function->index == function;
  });
  return found != tallies.rend() ? &*found->shared : nullptr;
}

std::span<const uint64_t> Blocks::spill_at(uint64_t offset) const {
  if (offset < sizeof(wire::Header) || offset % 8 != 0 || offset > memory_.bytes().size() - wire::kSpillSize)
    return {};
  return {reinterpret_cast<const uint64_t*>(memory_.bytes().data() + offset), wire::kBuckets};
}

bool Blocks::add_function(wire::Block& shared, const wire::Block& copy) {
  if (copy.size < sizeof(wire::FunctionInfo)) return false;
  Function function{copy.function, *shared.payload<wire::FunctionInfo>()};
  const wire::FunctionInfo& info = function.info;
  if (uint64_t{info.name_size} + info.symbol_size + info.file_size > copy.size - sizeof info) return false;
  const char* text = shared.payload<char>() + sizeof info;
  function.name.assign(text, info.name_size);
  function.symbol.assign(text + info.name_size, info.symbol_size);
  if (const size_t mark = function.symbol.find('@'); mark != std::string::npos) {
    function.source = function.symbol.substr(mark + 1);
    function.symbol.resize(mark);
  }
  function.file.assign(text + info.name_size + info.symbol_size, info.file_size);
  // A file name must not come from garbage that arrived while it was being copied.
  if (!memory_.check(Guarded<char>{&shared, copy.size})) return false;
  if (copy.kind == wire::BlockKind::TracedFunction) {
    if (function.index >= wire::kMaxTracedFunctions) return false;
    functions_.traced.push_back(std::move(function));
    return true;
  }
  if (info.hz == 0 || info.hz > options::kMaxRate || functions_.find(function.index) != nullptr) return false;
  if (!memory_.learn_signal()) return false;
  if (functions_.profiled.empty()) earlier_cpu_ns = memory_.header().setup.earlier_cpu_ns;
  functions_.add_profiled(std::move(function));
  return true;
}

std::string name_of(const wire::ThreadName& name) {
  const auto* text = reinterpret_cast<const char*>(&name);
  return {text, strnlen(text, sizeof name)};
}

}  // namespace nexus::collector
