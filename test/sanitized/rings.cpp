// One writer and one reader on a ring, under ThreadSanitizer: every record arrives whole and in order, or is
// counted as lost, and the ring's atomics alone order the accesses to its words.
#include <chrono>
#include <thread>

#include "../fuzz/require.h"
#include "wire/ring.h"

namespace {

using namespace nexus::wire;

constexpr size_t kCapacity = 64;
constexpr uint64_t kRecords = 5'000;
constexpr size_t kLongest = 13;

struct SmallRing {
  Ring ring;
  uint64_t words[kCapacity];
};

// A record is its number, repeated. The lengths differ so that records wrap at every offset.
size_t length_of(uint64_t number) { return 1 + (number % kLongest); }

// A yield would cost a whole time slice on a busy machine.
void let_the_other_run() { std::this_thread::sleep_for(std::chrono::microseconds(1)); }

void write_records(Ring& ring, bool drops, bool rewinds) {
  RingWriter writer;
  writer.attach(&ring, kCapacity);
  for (uint64_t number = 0; number < kRecords; ++number) {
    uint64_t record[kLongest];
    std::fill_n(record, kLongest, number);
    while (!drops && writer.room() < length_of(number)) let_the_other_run();
    if (writer.room() >= length_of(number)) {
      if (rewinds) writer.rewind_if_empty();
      writer.push(record, length_of(number));
    } else {
      writer.count_loss();
      let_the_other_run();
    }
  }
}

void pass_records(bool drops, bool rewinds) {
  SmallRing shared{};
  const std::jthread writer(write_records, std::ref(shared.ring), drops, rewinds);
  RingReader reader(&shared.ring, kCapacity);
  uint64_t received = 0;
  uint64_t next = 0;
  // Relaxed, so that this look lends the ring no ordering.
  while (received + shared.ring.lost.load(std::memory_order_relaxed) < kRecords) {
    const uint64_t available = reader.available();
    if (available == 0) {
      let_the_other_run();
      continue;
    }
    const uint64_t number = reader.peek(0);
    const size_t length = length_of(number);
    require(length <= available && available <= kCapacity, "only whole records are visible");
    require(drops ? number >= next : number == next, "records keep their order");
    uint64_t record[kLongest];
    reader.pop(record, length);
    require(std::all_of(record, record + length, [&](uint64_t word) { return word == number; }),
            "a record arrives as it was written");
    next = number + 1;
    ++received;
  }
  require(received + shared.ring.lost == kRecords && reader.available() == 0, "no record is counted twice");
}

void stay_on_first_words() {
  SmallRing shared{};
  RingWriter writer;
  writer.attach(&shared.ring, kCapacity);
  RingReader reader(&shared.ring, kCapacity);
  for (uint64_t number = 1; number < 4 * kCapacity; number += 2) {
    for (const uint64_t word : {number, number + 1}) {
      writer.rewind_if_empty();
      writer.push(word);
    }
    uint64_t words[2];
    reader.pop(words, 2);
    require(words[0] == number && words[1] == number + 1, "a rewind spares the words that are unread");
  }
  require(std::all_of(shared.words + 2, std::end(shared.words), [](uint64_t word) { return word == 0; }),
          "a reader that keeps up leaves the rest of the ring untouched");
}

}  // namespace

int main() {
  for (const bool drops : {false, true}) {
    for (const bool rewinds : {false, true}) pass_records(drops, rewinds);
  }
  stay_on_first_words();
}
