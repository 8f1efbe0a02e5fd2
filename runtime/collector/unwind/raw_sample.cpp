#include "collector/unwind/raw_sample.h"

namespace nexus::collector {
namespace {

template <class Item>
void pop_items(wire::RingReader& reader, std::vector<Item>& items, size_t count) {
  items.resize(count);
  reader.pop(items.data(), count * sizeof(Item) / 8);
}

bool is_well_formed(const wire::RecordHeader& header, uint64_t words) {
  const uint64_t parts = wire::kRecordHeaderWords + (header.scopes * sizeof(wire::RecordScope) / 8) +
                         header.frames + header.tail_frames + uint64_t{header.stack_words} +
                         (header.fingerprints * sizeof(wire::Fingerprint) / 8);
  return header.words == parts && parts <= words && header.kind <= wire::RecordKind::Look &&
         header.state <= wire::ThreadState::Asleep && header.ending <= wire::Ending::NoRule &&
         header.tail_ending <= wire::Ending::NoRule;
}

}  // namespace

bool pop_sample(Host& host, Ring& ring, uint64_t& words, RawSample& sample) {
  if (words == 0) return false;
  wire::RecordHeader& header = sample.header;
  bool valid = words >= wire::kRecordHeaderWords && words <= ring.reader.capacity();
  if (valid) {
    ring.reader.pop(&header, wire::kRecordHeaderWords);
    valid = is_well_formed(header, words);
  }
  if (!valid) {
    host.note_damage();
    return false;
  }
  words -= header.words;
  pop_items(ring.reader, sample.scopes, header.scopes);
  pop_items(ring.reader, sample.frames, header.frames);
  pop_items(ring.reader, sample.tail, header.tail_frames);
  pop_items(ring.reader, sample.stack, header.stack_words);
  pop_items(ring.reader, sample.fingerprints, header.fingerprints);
  return host.check(ring.shared);
}

}  // namespace nexus::collector
