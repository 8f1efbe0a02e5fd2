// Writes shared memory as a probe would, but with the input's values, and now and then overwrites it.
#pragma once

#include <unistd.h>

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "../unit/probe/guarded_memory.h"
#include "fake_modules.h"
#include "input.h"
#include "wire/counter.h"
#include "wire/header.h"
#include "wire/labels.h"
#include "wire/ring.h"
#include "wire/trace_event.h"

namespace nexus::wire {

class FakeProbe {
 public:
  FakeProbe(Input& input, const FakeModules& modules, const std::string& trace_file)
      : input_(input), modules_(modules) {
    header().magic = header().end_magic = kMagic;
    Setup& setup = header().setup;
    setup.pid = static_cast<uint32_t>(getpid());
    setup.machine = kMachine;
    setup.signal = setup.quiet = 1;
    setup.tick_ns = 4'000'000;
    setup.max_depth = 1 + input.byte();
    setup.ns_per_count = (1 + input.byte()) / 16.0;
    setup.fingerprints = input.below(2);
    setup.fiber_root = FakeModules::take_address(input);
    setup.lasting_modules[0] = FakeModules::kLasting;
    // These take no byte of the input.
    setup.keeps_slow_traces = static_cast<uint8_t>(setup.max_depth % 3 == 0);
    setup.trace_keep_ns = setup.max_depth % 3 == 2 ? 1'000'000'000 : 0;
    trace_file.copy(setup.trace_file, kPathSize - 1);
    add_ring(samples_, BlockKind::SampleRing);
    add_ring(calls_, BlockKind::CallRing);
    add_function(BlockKind::ProfiledFunction, profiled_);
    add_tally();
  }

  [[nodiscard]] std::span<std::byte> memory() const {
    return {reinterpret_cast<std::byte*>(memory_.bottom()), kSize};
  }
  // Whether the collector has no reason to call the memory damaged.
  [[nodiscard]] bool is_well_formed() const { return is_well_formed_; }

  void act() {
    // One action adds less than this.
    if (used_ + sizeof(Tally) + (2 * kRingWords * 8) > kSize) return;
    switch (input_.below(16)) {
      case 0:
        return add_function(BlockKind::ProfiledFunction, profiled_);
      case 1:
        return add_function(BlockKind::TracedFunction, traced_);
      case 2:
        return add_tally();
      case 3:
        return add_block<ThreadSlot>(BlockKind::Thread, 0)->tid.store(input_.byte());
      case 4:
        return push(calls_, {input_.number(), input_.number(), input_.number(), input_.number()});
      case 5:
        return add_loss();
      case 6:
        return overwrite();
      case 7:
      case 8:
      case 9:
      case 10:
        return add_event();
      case 11:
        return add_heap_event();
      default:
        return push(samples_, take_record());
    }
  }

 private:
  static constexpr size_t kSize = size_t{1} << 20;
  static constexpr size_t kRingWords = 512;
  static constexpr uint64_t kStack = 0x7000'0000;

  [[nodiscard]] Header& header() const { return *reinterpret_cast<Header*>(memory_.bottom()); }

  template <class Payload>
  Payload* add_block(BlockKind kind, uint32_t function, size_t extra = 0) {
    const size_t size = (sizeof(Payload) + extra + 7) / 8 * 8;
    auto* block = reinterpret_cast<Block*>(memory_.bottom() + used_);
    *block = {blocks_.empty() ? 0 : blocks_.back(), size, kind, input_.below(4), function, 0, {}};
    block->front.fill();
    block->back(size).fill();
    header().newest_block = blocks_.emplace_back(used_);
    used_ += (sizeof(Block) + size + sizeof(Guard) + 63) / 64 * 64;
    return block->payload<Payload>();
  }

  void add_ring(RingWriter& writer, BlockKind kind) {
    writer.attach(add_block<Ring>(kind, 0, kRingWords * 8), kRingWords);
  }

  static void push(RingWriter& writer, const std::vector<uint64_t>& words) {
    if (writer.room() < words.size()) return writer.count_loss();
    writer.push(words.data(), words.size());
  }

  void add_function(BlockKind kind, uint32_t& count) {
    const std::string name(input_.bytes(input_.below(16)));
    const std::string file = "/dev/null/" + std::to_string(input_.below(3));
    auto* info = add_block<FunctionInfo>(kind, count++, name.size() + file.size());
    *info = {static_cast<uint32_t>(name.size()),
             0,
             static_cast<uint32_t>(file.size()),
             1 + (input_.raw<uint16_t>() % 20'000U),
             count - 1,
             input_.below(2),
             static_cast<uint8_t>(count % 2),
             input_.number(),
             input_.below(2),
             input_.below(2),
             input_.below(2),
             input_.below(2),
             input_.below(2),
             input_.below(2),
             input_.below(2),
             0};
    (name + file).copy(reinterpret_cast<char*>(info + 1), name.size() + file.size());
  }

  void add_tally() {
    Tally& tally = *add_block<Tally>(BlockKind::Tally, input_.byte() % profiled_);
    tally.calls = 1 + input_.number();
    tally.open_since = input_.number();
    for (uint64_t* field : {&tally.total, &tally.min, &tally.kept, &tally.spill, &tally.has_spilled})
      *field = input_.number();
    tally.recent_count = tally.kept;
    std::ranges::fill(tally.recent, static_cast<uint32_t>(tally.min));
    for (SlowCall& call : std::span(tally.slowest, input_.below(kSlowCalls + 1))) {
      call = {input_.number(),
              input_.number(),
              input_.raw<uint32_t>(),
              input_.raw<uint32_t>(),
              {input_.number(), 0}};
      tally.buckets[input_.byte() % kNearBuckets] = std::bit_cast<BucketCount>(input_.number());
    }
  }

  uint64_t take_word() { return input_.flag() ? kStack + input_.byte() : FakeModules::take_address(input_); }

  template <class Item>
  static void append(std::vector<uint64_t>& words, const Item& item) {
    words.resize(words.size() + (sizeof item / 8));
    std::memcpy(&words[words.size() - (sizeof item / 8)], &item, sizeof item);
  }

  std::vector<uint64_t> take_record() {
    const auto reading = [&] { return input_.flag() ? kUnread : input_.number(); };
    RecordHeader header{};
    header.tid = input_.byte();
    header.stack_words = input_.below(32);
    header.frames = input_.below(8);
    header.tail_frames = input_.below(4);
    header.scopes = input_.below(4);
    header.fingerprints = input_.below(3);
    header.kind = RecordKind{input_.below(12)};
    header.state = ThreadState{input_.below(3)};
    header.ending = Ending{input_.below(4)};
    header.tail_ending = Ending{input_.below(4)};
    for (uint8_t* flag :
         {&header.ends_at_null, &header.is_on_fiber, &header.starts_at_call, &header.has_stack,
          &header.follows_loss, &header.ends_first_call, &header.blocks_signal}) {
      *flag = input_.below(2);
    }
    header.time = input_.number();
    // The time's lowest bits hardly matter, and so serve for the rarer fields.
    header.is_stopped = header.time & 1;
    header.is_between_ticks = header.time >> 1 & 1;
    header.alternate_words = header.time >> 2 & 7;
    header.await_words = header.frames != 0 ? header.time >> 5 & 7 : 0;
    header.general_registers = header.time >> 8 & 31;
    header.interrupted_start = kStack + 64;
    header.readings = {reading(), reading(), reading(), reading(), reading()};
    header.intervals = {input_.number(), input_.number(), input_.number()};
    header.thread = {input_.number(), 0};
    header.registers = {FakeModules::take_address(input_), kStack, take_word(), take_word()};
    header.deep_stack = input_.below(16) == 15 ? input_.number() : 0;
    header.stack_start = kStack;
    header.tail_anchor = take_word();
    header.scope_frame = take_word();
    header.held_lock = input_.below(4);
    header.awaited = {input_.below(4), LockKind{input_.below(5)}, input_.below(2)};
    if (header.deep_stack != 0) is_well_formed_ = false;
    header.labelled_scopes = header.scopes / 2;
    std::vector<uint64_t> words(kRecordHeaderWords);
    for (int i = 0; i < header.scopes; ++i) {
      append(words, RecordScope{input_.byte() % (profiled_ + 1), Relation{input_.below(4)}, input_.below(2),
                                input_.number(), input_.number(), take_word(), take_word(),
                                i < header.labelled_scopes ? 1U : 0U});
    }
    for (size_t i = 0; i < header.labelled_scopes * sizeof(LabelIds) / 8; ++i) words.push_back(header.time);
    const size_t first_frame = words.size();
    for (int i = 0; i < header.frames + header.tail_frames; ++i) {
      const uint64_t mark = input_.flag() ? kGuessed : 0;
      words.push_back(FakeModules::take_address(input_) | mark);
    }
    for (uint32_t i = 0; i < header.stack_words + header.general_registers; ++i) words.push_back(take_word());
    // A coroutine's return address matters only if it is one of the frames.
    for (int i = 0; i < header.await_words; ++i)
      words.push_back(words[first_frame + ((i + 1) % header.frames)]);
    for (int i = 0; i < header.fingerprints; ++i) append(words, modules_.take_fingerprint(input_));
    header.words = static_cast<uint32_t>(words.size());
    std::memcpy(words.data(), &header, sizeof header);
    return words;
  }

  // Few addresses, so that frees meet their blocks.
  void add_heap_event() {
    RingWriter& writer = heap_[input_.below(2)];
    if (writer.ring() == nullptr) {
      add_block<HeapTally>(BlockKind::HeapTally, input_.byte() % profiled_)->allocs = input_.number();
      add_block<WorkTally>(BlockKind::WorkTally, input_.byte() % profiled_)->work = input_.number();
      return add_ring(writer, BlockKind::HeapRing);
    }
    HeapOrder& order = header().heap;
    const HeapEventKind kind{input_.below(6)};
    if (kind == HeapEventKind::Gap) return order.gap_before.store(order.next);
    std::vector<uint64_t> words = {order.next++, static_cast<uint64_t>(kind), input_.below(4),
                                   input_.number(), input_.number() >> 16};
    if (has_record(kind)) std::ranges::copy(take_record(), std::back_inserter(words));
    push(writer, words);
  }

  void add_loss() {
    const uint64_t count = input_.number();
    if (count >> 48 != 0) is_well_formed_ = false;
    samples_.ring()->lost += count;
  }

  void add_event() {
    if (traced_ == 0) return;
    RingWriter& writer = traces_[input_.below(2)];
    if (writer.ring() == nullptr) {
      add_ring(writer, BlockKind::TraceRing);
      push(writer, {make_event(EventKind::ThreadStart, 0, 1 + input_.byte())});
    }
    const EventKind kind{input_.below(8)};
    if (kind == EventKind::ThreadStart || kind == EventKind::ThreadEnd) is_well_formed_ = false;
    const uint8_t choice = input_.byte();
    const Note note{static_cast<uint8_t>(choice / kNamePieces % 6)};
    if (kind == EventKind::Note && note != Note::ThreadName)
      return push(writer, {make_note(note, input_.number())});
    push(writer,
         {make_event(kind, choice % (kind == EventKind::Note ? kNamePieces : traced_), input_.number())});
  }

  // The collector has copied the setup by now, so this cannot redirect a file.
  void overwrite() {
    is_well_formed_ = false;
    const size_t block = input_.byte() % (blocks_.size() + 1);
    const size_t start = block < blocks_.size() ? blocks_[block] : offsetof(Header, doorbell);
    const size_t offset = std::min(start + (size_t{input_.byte()} * 4), kSize - 8);
    input_.bytes(1 + input_.below(8)).copy(reinterpret_cast<char*>(&memory()[offset]), 8);
  }

  Input& input_;
  const FakeModules& modules_;
  probe::GuardedMemory memory_{kSize};
  size_t used_ = sizeof(Header);
  std::vector<size_t> blocks_;
  uint32_t profiled_ = 0;
  uint32_t traced_ = 0;
  RingWriter samples_;
  RingWriter calls_;
  RingWriter traces_[2];
  RingWriter heap_[2];
  bool is_well_formed_ = true;
};

}  // namespace nexus::wire
