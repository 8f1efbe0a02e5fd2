#include "probe/unwind/record_builder.h"

#include "probe/core/demand.h"
#include "probe/core/messages.h"
#include "probe/scopes/scopes.h"

namespace nexus::probe {
namespace {

constexpr size_t kScopeWords = sizeof(wire::RecordScope) / 8;
constexpr size_t kLabelWords = sizeof(wire::LabelIds) / 8;
constexpr size_t kFingerprintWords = sizeof(wire::Fingerprint) / 8;

constexpr size_t kDeepStackWords = size_t{1} << 20;
// Beyond this much the collector is called, so that the same few pages serve again and again.
constexpr size_t kDeepWordsBeforeDoorbell = size_t{1} << 16;
constexpr size_t kNearStackWords = 2048;
constexpr size_t kNearLibraries = 16;
constexpr uint32_t kMostThreadsWithDeepStacks = 256;
NEXUS_PER_PROCESS PerProcess<std::atomic<uint32_t>> threads_with_deep_stacks;

// Another thread may be unloading the module, so the kernel does the copying where it is willing to.
bool copy_module_start(uint64_t start, uint64_t* words) {
  constexpr size_t kSize = wire::kFingerprintedWords * 8;
  if (const long copied = sys::copy_memory(words, start, kSize); copied >= 0) return copied == kSize;
  if (!sys::is_readable(start)) return false;
  for (size_t i = 0; i < wire::kFingerprintedWords; ++i) words[i] = StackReader::word(start + (i * 8));
  return true;
}

bool open_deep_stacks(RecordOutlet& outlet) {
  if (outlet.deep_stacks != nullptr) return true;
  // Under a limit on address space, the room is better spent on rings.
  if (shared_memory->mapped_size() + (kDeepStackWords * 8) > shared_memory->file_size() / 2 ||
      threads_with_deep_stacks->load() >= kMostThreadsWithDeepStacks) {
    return false;
  }
  threads_with_deep_stacks->fetch_add(1);
  outlet.deep_stacks = allocate_block(wire::BlockKind::Scratch, kDeepStackWords * 8, 0);
  // A block holds its own offset until it is published, which this one never is.
  if (outlet.deep_stacks != nullptr)
    outlet.deep_stacks_offset = outlet.deep_stacks->previous + sizeof(wire::Block);
  return outlet.deep_stacks != nullptr;
}

}  // namespace

bool open_outlet(RecordOutlet& outlet, uint32_t slot, size_t ring_words) {
  if (outlet.scratch == nullptr) {
    outlet.scratch_words = wire::kRecordHeaderWords + (wire::kMaxRecordScopes * (kScopeWords + kLabelWords)) +
                           (2 * size_t{program.setup.max_depth}) + kInlineStackWords +
                           wire::kMostGeneralRegisters + wire::kMostAwaitWords +
                           (wire::kMaxFingerprints * kFingerprintWords) + wire::kFingerprintedWords;
    wire::Block* block = allocate_block(wire::BlockKind::Scratch, outlet.scratch_words * 8, slot);
    if (block == nullptr) return false;
    outlet.scratch = block->payload<uint64_t>();
  }
  return attach_ring(outlet.ring, wire::BlockKind::SampleRing, ring_words, slot);
}

RecordBuilder::RecordBuilder(RecordOutlet& outlet, wire::RecordKind kind, uint32_t tid, uint64_t time)
    : outlet_(outlet), end_(outlet.scratch + wire::kRecordHeaderWords), code_(end_) {
  header_.kind = kind;
  header_.tid = tid;
  header_.time = time;
}

bool RecordBuilder::add_scopes(const Thread& thread, bool files_want_samples, const Scope* ended) {
  auto& scopes = *reinterpret_cast<wire::RecordScope(*)[wire::kMaxRecordScopes]>(end_);
  size_t count = files_want_samples ? list_scopes(thread, header_.time, scopes, ended) : 0;
  if (const wire::Demand* wanted = demand()) count = wire::add_request_scopes(*wanted, scopes, count);
  header_.scopes = static_cast<uint8_t>(count);
  end_ += count * kScopeWords;
  for (const wire::RecordScope& scope : std::span(scopes, count)) {
    if (scope.labels == 0) continue;
    const char* ids = shared_memory->find(scope.labels, sizeof(wire::LabelIds));
    *reinterpret_cast<wire::LabelIds*>(end_) =
        ids != nullptr ? *reinterpret_cast<const wire::LabelIds*>(ids) : wire::LabelIds{};
    end_ += kLabelWords;
    ++header_.labelled_scopes;
  }
  code_ = end_;
  return count != 0;
}

void RecordBuilder::add_frames(size_t count, wire::Ending ending) {
  header_.frames = static_cast<uint16_t>(count);
  header_.ending = ending;
  header_.has_stack = 1;
  end_ += count;
}

void RecordBuilder::add_tail(size_t count, wire::Ending ending) {
  header_.tail_frames = static_cast<uint16_t>(count);
  header_.tail_ending = ending;
  end_ += count;
}

void RecordBuilder::add_stack(size_t words) {
  header_.stack_words = static_cast<uint32_t>(words);
  end_ += words;
}

void RecordBuilder::add_general_registers(const ucontext_t& context) {
  header_.general_registers = static_cast<uint8_t>(cpu::copy_general_registers(context, end_));
  end_ += header_.general_registers;
}

void RecordBuilder::add_awaiters(const wire::RunningCoroutine& running) {
  const size_t count = wire::list_awaiters(running, end_, [](uint64_t address) {
    return wire::Awaiter{StackReader::word(address), StackReader::word(address + 8)};
  });
  header_.await_words = static_cast<uint8_t>(count);
  end_ += count;
}

wire::DeepStack& RecordBuilder::deep_stack() const {
  return *reinterpret_cast<wire::DeepStack*>(outlet_.deep_stacks->payload<uint64_t>() +
                                             outlet_.last_deep_stack);
}

uint64_t* RecordBuilder::room_for_deep_stack(size_t words) {
  if (!open_deep_stacks(outlet_)) return nullptr;
  // The collector reads the copies in order, so all are free once the last one is.
  if (deep_stack().is_unread.load(std::memory_order_acquire) == 0) outlet_.deep_stacks_end = 0;
  if (outlet_.deep_stacks_end + 1 + words > kDeepStackWords) return nullptr;
  return outlet_.deep_stacks->payload<uint64_t>() + outlet_.deep_stacks_end + 1;
}

void RecordBuilder::add_deep_stack(size_t words) {
  header_.stack_words = static_cast<uint32_t>(words);
  header_.deep_stack = outlet_.deep_stacks_offset + (outlet_.deep_stacks_end * 8);
}

void RecordBuilder::fingerprint(uint64_t address, std::span<wire::Fingerprint> fingerprints) {
  // Unlike the rest of the loader, this function takes no lock and is made for signal handlers.
  FoundObject found;
  if (program.find_object(reinterpret_cast<void*>(address), &found) != 0) return;
  if (is_lasting_address(found.start)) return outlet_.lasting.add({found.start, found.end - found.start});
  unloadable_.add({found.start, found.end - found.start});
  for (const wire::Fingerprint& earlier : fingerprints.first(header_.fingerprints)) {
    if (earlier.start == found.start) return;
  }
  uint64_t* const words = end_ + (fingerprints.size() * kFingerprintWords);
  if (copy_module_start(found.start, words))
    fingerprints[header_.fingerprints++] = {found.start, wire::hash_module(words)};
}

// A large program's stack has thousands of words, and few of them are worth a question to the loader.
void RecordBuilder::fingerprint_all(std::span<const uint64_t> words, const Extent& heap,
                                    std::span<wire::Fingerprint> fingerprints) {
  const Extent stack{header_.stack_start, uint64_t{header_.stack_words} * 8};
  const Extent user_space{kPage, (uint64_t{1} << 48) - kPage};
  for (const uint64_t word : words) {
    if (header_.fingerprints == fingerprints.size()) return;
    const uint64_t address = cpu::strip_signature(word & ~wire::kGuessed);
    // The words are of every kind in turn, so a branch for each test would be mispredicted.
    unsigned is_known = stack.holds(address) | heap.holds(address) | (user_space.holds(address) ^ 1U);
    is_known |= outlet_.lasting.hold(address);
    if (is_known == 0 && unloadable_.hold(address) == 0) fingerprint(address, fingerprints);
  }
}

void RecordBuilder::add_fingerprints() {
  if (program.find_object == nullptr) return;
  // Frames far up a stack last long, so the collector's map serves for them until it has seen a library replaced.
  const bool needs_all = shared().libraries_take_turns.load(std::memory_order_relaxed) != 0;
  const std::span fingerprints(reinterpret_cast<wire::Fingerprint*>(end_),
                               needs_all ? wire::kMaxFingerprints : kNearLibraries);
  // No library lies between the start of the program and the end of its heap.
  const uint64_t program_start = program.setup.lasting_modules[0];
  const auto heap_end = header_.stack_words != 0 ? static_cast<uint64_t>(sys::call(SYS_brk, 0)) : 0;
  const Extent heap{program_start, std::max(heap_end, program_start) - program_start};
  const uint64_t in_registers[] = {header_.registers.key, header_.registers.link};
  fingerprint_all(in_registers, heap, fingerprints);
  fingerprint_all({code_, end_}, heap, fingerprints);
  if (header_.deep_stack != 0) {
    const uint64_t* const words = outlet_.deep_stacks->payload<uint64_t>() + outlet_.deep_stacks_end + 1;
    const size_t count =
        needs_all ? header_.stack_words : std::min<size_t>(header_.stack_words, kNearStackWords);
    fingerprint_all({words, count}, heap, fingerprints);
  }
  end_ += header_.fingerprints * kFingerprintWords;
}

bool RecordBuilder::send_or_thin_out() {
  constexpr size_t kDoublings = 16;
  const size_t reserve = outlet_.ring.capacity() / 4;
  const size_t room = room_in_ring();
  if (static_cast<size_t>(end_ - outlet_.scratch) + reserve <= room) return send();
  if (header_.has_stack != 0) {
    outlet_.ring.count_loss();
    end_ = code_;
    header_.deep_stack = header_.stack_words = header_.tail_frames = header_.fingerprints =
        header_.general_registers = header_.await_words = 0;
    add_frames(0, wire::Ending::Lost);
  }
  const bool is_edge = header_.kind == wire::RecordKind::Start || header_.kind == wire::RecordKind::Stop ||
                       header_.ends_first_call != 0;
  const bool is_due =
      ++outlet_.skipped >> ((reserve - std::min(room, reserve)) * kDoublings / reserve) != 0 &&
      header_.readings.cpu_ns != wire::kUnread;
  if ((!is_edge && !is_due) || static_cast<size_t>(end_ - outlet_.scratch) > room) return false;
  outlet_.skipped = 0;
  return send();
}

bool RecordBuilder::send() {
  wire::RingWriter& ring = outlet_.ring;
  const auto words = static_cast<size_t>(end_ - outlet_.scratch);
  const size_t room = ring.room();
  const bool fits = words <= room;
  if (fits) {
    header_.words = static_cast<uint32_t>(words);
    // Word by word, since a copy of this size would become a call of memcpy.
    using Word [[gnu::may_alias]] = uint64_t;
    for (size_t i = 0; i < wire::kRecordHeaderWords; ++i)
      outlet_.scratch[i] = reinterpret_cast<const Word*>(&header_)[i];
    if (header_.deep_stack != 0) {
      outlet_.last_deep_stack = outlet_.deep_stacks_end;
      outlet_.deep_stacks_end += 1 + header_.stack_words;
      deep_stack().is_unread.store(1, std::memory_order_relaxed);
    }
    ring.rewind_if_empty();
    ring.push(outlet_.scratch, words);
    const size_t low_water = ring.capacity() / 4 * 3;
    if ((room >= low_water && room - words < low_water) ||
        (header_.deep_stack != 0 && outlet_.deep_stacks_end > kDeepWordsBeforeDoorbell)) {
      ring_doorbell();
    }
  } else if (header_.has_stack != 0) {
    ring.count_loss();
  }
  if (program.guards) {
    check_guards(outlet_.scratch, outlet_.scratch_words * 8, "the unwinder's buffer");
    check_guards(ring.ring(), sizeof(wire::Ring) + (ring.capacity() * 8), "a sample ring");
  }
  return fits;
}

}  // namespace nexus::probe
