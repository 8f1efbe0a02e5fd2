#include "collector/watcher/looks.h"

#include <elf.h>

#include <array>
#include <cstring>

namespace nexus::collector {
namespace {

constexpr size_t kMostBytesOfLooks = size_t{8} << 20;
constexpr size_t kLongestCopy = size_t{256} << 10;
// The end of a fiber's stack is not known, nor that of a thread which the probe has not met.
constexpr size_t kCopyWithoutEnd = size_t{64} << 10;
constexpr uint64_t kDeepestStack = uint64_t{1} << 30;

// The start of the innermost marked wait in a copy of a stack, or 0.
uint64_t find_marked_wait(std::span<const uint64_t> words, uint64_t address) {
  for (size_t index = 0; index + 1 < std::min(words.size(), wire::kWordsBelowMark); ++index) {
    if (words[index] == wire::check_of_mark_at(address + (index * 8))) return words[index + 1];
  }
  return 0;
}

}  // namespace

RawSample Looks::make(wire::RecordKind kind, const TaskReader& task) {
  const TaskState& seen = task.latest();
  RawSample look{};
  wire::RecordHeader& header = look.header;
  header.kind = kind;
  header.tid = task.tid();
  header.time = seen.time;
  header.state = seen.state;
  header.readings.cpu_ns = seen.progress.cpu_ns;
  header.readings.sleeps = seen.sleeps;
  seen.name.copy(reinterpret_cast<char*>(&header.thread), sizeof header.thread);
  return look;
}

void Looks::add_stack(RawSample& look, TaskReader& task, const Slot* slot,
                      const std::vector<nexus_scope>& calls) {
  wire::RecordHeader& header = look.header;
  header.has_stack = 1;
  header.is_stopped = static_cast<uint8_t>(task.latest().is_stopped);
  header.registers = task.latest().registers;
  header.stack_start = header.registers.sp & ~uint64_t{7};
  header.scope_frame = calls.empty() ? 0 : calls.front().frame;
  header.ending = header.registers.sp != 0 ? wire::Ending::NoRule : wire::Ending::Incomplete;
  if (header.registers.sp == 0) return;

  const uint64_t depth = (slot != nullptr ? slot->shared->stack_top : 0) - header.stack_start;
  const size_t size = depth < kDeepestStack ? std::min<size_t>(depth, kLongestCopy) : kCopyWithoutEnd;
  copy_.resize(std::max(copy_.size(), size / 8));
  const size_t copied =
      memory_.read(header.stack_start, {reinterpret_cast<uint8_t*>(copy_.data()), size / 8 * 8}).size();
  add_fingerprints(look);
  if (slot != nullptr && !calls.empty()) add_awaiters(look, *slot);
  const std::span words(copy_.data(), copied / 8);
  const uint64_t wait_start = header.is_stopped == 0 ? find_marked_wait(words, header.stack_start) : 0;
  // In this order, a thread that has not moved will find the note when it does.
  if (wait_start != 0) task.note_look_at_wait(wait_start);
  if (task.has_moved()) return;
  look.stack.assign(words.begin(), words.end());
  look.wait_start = wait_start;
}

void Looks::add_awaiters(RawSample& look, const Slot& slot) {
  wire::RunningCoroutine running{};
  if (slot.shared->coroutine == 0 || !memory_.read_all(slot.shared->coroutine, std::span(&running, 1)))
    return;
  std::array<uint64_t, wire::kMostAwaitWords> words{};
  const size_t count = wire::list_awaiters(running, words.data(), [&](uint64_t address) {
    wire::Awaiter awaiter{};
    return memory_.read_all(address, std::span(&awaiter, 1)) ? awaiter : wire::Awaiter{};
  });
  look.await_words.assign(words.data(), words.data() + count);
}

void Looks::add_fingerprints(RawSample& look) {
  std::unique_lock lock(mutex_);
  const std::vector<uint64_t> starts = reused_starts_;
  lock.unlock();
  for (const uint64_t start : starts) {
    std::array<uint64_t, wire::kFingerprintedWords> words{};
    if (memory_.read_all(start, std::span<uint64_t>(words)) &&
        std::memcmp(words.data(), ELFMAG, SELFMAG) == 0)
      look.fingerprints.push_back({start, wire::hash_module(words.data())});
  }
}

bool Looks::send(RawSample look) {
  const size_t bytes =
      sizeof look + (look.scopes.size() * sizeof(wire::RecordScope)) + (look.stack.size() * 8);
  const std::scoped_lock lock(mutex_);
  if (queued_bytes_ + bytes > kMostBytesOfLooks) {
    lost_ += look.header.has_stack;
    return false;
  }
  queued_bytes_ += bytes;
  queue_.push_back(std::move(look));
  return true;
}

std::vector<RawSample> Looks::take(uint64_t& lost) {
  const std::scoped_lock lock(mutex_);
  lost += std::exchange(lost_, 0);
  queued_bytes_ = 0;
  return std::exchange(queue_, {});
}

void Looks::set_reused_starts(std::vector<uint64_t> starts) {
  const std::scoped_lock lock(mutex_);
  reused_starts_ = std::move(starts);
}

}  // namespace nexus::collector
