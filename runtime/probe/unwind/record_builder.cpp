#include "probe/unwind/record_builder.h"

#include <dlfcn.h>

#include "probe/calls/scopes.h"
#include "probe/core/messages.h"

namespace nexus::probe {
namespace {

constexpr size_t kScopeWords = sizeof(wire::RecordScope) / 8;
constexpr size_t kFingerprintWords = sizeof(wire::Fingerprint) / 8;

// What _dl_find_object fills in, with room to spare for the fields that differ between architectures.
struct FoundObject {
  uint64_t flags;
  uint64_t start;
  uint64_t end;
  uint64_t rest[13];
};

bool is_lasting(uint64_t module_start) {
  for (const uint64_t start : program.setup.lasting_modules) {
    if (start == 0) break;
    if (start == module_start) return true;
  }
  return false;
}

// Another thread may be unloading the module, so the kernel does the copying where it is willing to.
bool copy_module_start(uint64_t start, uint64_t* words) {
  constexpr size_t kSize = wire::kFingerprintedWords * 8;
  if (const long copied = sys::copy_memory(words, start, kSize); copied >= 0) return copied == kSize;
  if (!sys::is_readable(start)) return false;
  for (size_t i = 0; i < wire::kFingerprintedWords; ++i) words[i] = StackReader::word(start + (i * 8));
  return true;
}

}  // namespace

bool open_outlet(RecordOutlet& outlet, uint32_t slot, size_t ring_words, size_t stack_words) {
  if (outlet.scratch == nullptr) {
    outlet.scratch_words = wire::kRecordHeaderWords + (wire::kMaxRecordScopes * kScopeWords) +
                           (2 * size_t{program.setup.max_depth}) + stack_words +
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

bool RecordBuilder::add_scopes(const Thread* thread) {
  const size_t count = list_scopes(thread, header_.time,
                                   *reinterpret_cast<wire::RecordScope(*)[wire::kMaxRecordScopes]>(end_));
  header_.scopes = static_cast<uint8_t>(count);
  end_ += count * kScopeWords;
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

void RecordBuilder::drop_stack() {
  end_ -= header_.stack_words;
  header_.stack_words = 0;
}

void RecordBuilder::fingerprint(uint64_t address, std::span<wire::Fingerprint> fingerprints) {
  address = cpu::strip_signature(address & ~wire::kGuessed);
  if (address < kPage || address >> 48 != 0 || (address >= known_start_ && address < known_end_)) return;
  // Unlike the rest of the loader, this function takes no lock and is made for signal handlers.
  FoundObject found;
  if (program.find_object(reinterpret_cast<void*>(address), reinterpret_cast<dl_find_object*>(&found)) != 0)
    return;
  known_start_ = found.start;
  known_end_ = found.end;
  if (header_.fingerprints == fingerprints.size() || is_lasting(found.start)) return;
  for (const wire::Fingerprint& earlier : fingerprints.first(header_.fingerprints)) {
    if (earlier.start == found.start) return;
  }
  uint64_t* const words = end_ + (fingerprints.size() * kFingerprintWords);
  if (copy_module_start(found.start, words))
    fingerprints[header_.fingerprints++] = {found.start, wire::hash_module(words)};
}

void RecordBuilder::add_fingerprints() {
  if (program.find_object == nullptr) return;
  const std::span fingerprints(reinterpret_cast<wire::Fingerprint*>(end_), wire::kMaxFingerprints);
  fingerprint(header_.registers.key, fingerprints);
  fingerprint(header_.registers.link, fingerprints);
  for (const uint64_t* word = code_; word != end_; ++word) fingerprint(*word, fingerprints);
  end_ += header_.fingerprints * kFingerprintWords;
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
    ring.push(outlet_.scratch, words);
    const size_t low_water = ring.capacity() / 4 * 3;
    if (room >= low_water && room - words < low_water) ring_doorbell();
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
