#include "collector/unwind/raw_sample.h"

namespace nexus::collector {
namespace {

template <class Item>
void pop_items(wire::RingReader& reader, std::vector<Item>& items, size_t count) {
  items.resize(count);
  reader.pop(items.data(), count * sizeof(Item) / 8);
}

void take_deep_stack(SharedMemory& memory, RawSample& sample) {
  const std::span<uint64_t> words = memory.words_at(sample.header.deep_stack, 1 + sample.header.stack_words);
  if (words.empty()) return sample.stack.clear();
  sample.stack.assign(words.begin() + 1, words.end());
  reinterpret_cast<wire::DeepStack*>(words.data())->is_unread.store(0, std::memory_order_release);
}

bool is_well_formed(const wire::RecordHeader& header, uint64_t words) {
  const uint64_t parts = wire::kRecordHeaderWords + (header.scopes * sizeof(wire::RecordScope) / 8) +
                         (header.labelled_scopes * sizeof(wire::LabelIds) / 8) + header.frames +
                         header.tail_frames + header.general_registers + header.await_words +
                         uint64_t{header.deep_stack == 0 ? header.stack_words : 0} +
                         (header.fingerprints * sizeof(wire::Fingerprint) / 8);
  return header.words == parts && parts <= words && header.stack_words <= wire::kMostStackWords &&
         header.kind <= wire::RecordKind::Holding && header.state <= wire::ThreadState::Asleep &&
         header.ending <= wire::Ending::NoRule && header.tail_ending <= wire::Ending::NoRule;
}

}  // namespace

bool pop_sample(SharedMemory& memory, Ring& ring, uint64_t& words, RawSample& sample) {
  if (words == 0) return false;
  wire::RecordHeader& header = sample.header;
  bool valid = words >= wire::kRecordHeaderWords && words <= ring.reader.capacity();
  if (valid) {
    ring.reader.pop(&header, wire::kRecordHeaderWords);
    valid = is_well_formed(header, words);
  }
  if (!valid) {
    memory.note_damage();
    return false;
  }
  words -= header.words;
  pop_items(ring.reader, sample.scopes, header.scopes);
  pop_items(ring.reader, sample.labels, header.labelled_scopes);
  pop_items(ring.reader, sample.frames, header.frames);
  pop_items(ring.reader, sample.tail, header.tail_frames);
  if (header.deep_stack != 0) {
    take_deep_stack(memory, sample);
  } else {
    pop_items(ring.reader, sample.stack, header.stack_words);
  }
  pop_items(ring.reader, sample.general_registers, header.general_registers);
  pop_items(ring.reader, sample.await_words, header.await_words);
  pop_items(ring.reader, sample.fingerprints, header.fingerprints);
  return memory.check(ring.shared);
}

}  // namespace nexus::collector
