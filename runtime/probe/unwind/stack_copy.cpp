#include "probe/unwind/stack_copy.h"

#include <algorithm>

#include "probe/core/process.h"
#include "probe/unwind/unwinder.h"

namespace nexus::probe {
namespace {

// The end of a fiber's stack is not known, so each copy of one is as long as is allowed.
constexpr uint64_t kLongestFiberCopy = uint64_t{256} << 10;
// The anchor is sought this far before the end of an inline copy, which then reaches it as a rule.
constexpr uint64_t kRoomForAnchor = 4096;

// Returns the first frame record at or beyond `end`: by the chain from `fp` if that holds, else a scope's, else 0.
uint64_t find_anchor(Thread& thread, StackReader stack, uint64_t fp, uint64_t end) {
  while (stack.reach_record(fp)) {
    if (fp + 16 > end) return fp;
    const uint64_t caller = StackReader::word(fp);
    if (caller <= fp) break;
    fp = caller;
  }
  for (const Scope* scope = thread.top; scope > thread.scopes; --scope) {
    if (scope->is_open() && scope->frame + 16 > end && stack.reach_record(scope->frame)) return scope->frame;
  }
  return 0;
}

// Returns whether known rules have led from the anchor to the end of the walk.
bool add_tail(RecordBuilder& record, StackReader stack, uint64_t anchor, size_t depth_left) {
  Unwinder tail(
      shared().rules, stack,
      {cpu::strip_signature(StackReader::word(anchor + 8)), anchor + 16, StackReader::word(anchor), 0});
  uint64_t* const keys = record.end();
  const wire::Ending ending = tail.walk<Unwinder::Unknown::Guess>(keys, depth_left);
  record.header().tail_anchor = anchor;
  record.add_tail(tail.count(), ending);
  return ending != wire::Ending::Incomplete &&
         std::none_of(keys, record.end(), [](uint64_t key) { return (key & wire::kGuessed) != 0; });
}

// Returns how many words could be read.
size_t copy_stack(StackReader& stack, uint64_t* to, uint64_t start, size_t words) {
  // Beyond a fiber's stack lies memory that another thread may be unmapping. And valgrind takes all that the
  // kernel writes to be initialised.
  const long copied =
      stack.top() == 0 || valgrind::is_running() ? sys::copy_memory(to, start, words * 8) : -1;
  if (copied >= 0) return static_cast<size_t>(copied) / 8;
  const uint64_t end = start + (words * 8);
  uint64_t address = start;
  while (address < end && stack.reach_surely(address)) {
    const uint64_t end_in_page = std::min(end, (address | (kPage - 1)) + 1);
    for (; address < end_in_page; address += 8) *to++ = StackReader::word(address);
  }
  return (address - start) / 8;
}

// The kernel puts the context of the first signal near the top of an alternate stack, with that stack's own extent in it.
const ucontext_t* find_outermost_context(const stack_t& alternate, uint64_t sp) {
  const uint64_t top = reinterpret_cast<uint64_t>(alternate.ss_sp) + alternate.ss_size;
  constexpr uint64_t kSearched = offsetof(ucontext_t, uc_mcontext);
  for (uint64_t address = (top - kSearched) & ~uint64_t{7}; address >= sp; address -= 8) {
    const auto* context = reinterpret_cast<const ucontext_t*>(address);
    if (context->uc_stack.ss_sp == alternate.ss_sp && context->uc_stack.ss_size == alternate.ss_size &&
        context->uc_link == nullptr && StackReader::word(address) < 256) {
      return context;
    }
  }
  return nullptr;
}

// Copies a stack from `start` on, behind the words that the header says are from an alternate stack.
void add_words(Thread& thread, RecordBuilder& record, StackReader& stack, uint64_t start, uint64_t fp,
               size_t depth_left) {
  const size_t first_words = record.header().alternate_words;
  const auto copy_to = [&](uint64_t* to, size_t words) {
    for (size_t i = 0; i < first_words; ++i) to[i] = StackReader::word(record.header().stack_start + (i * 8));
    return first_words + copy_stack(stack, to + first_words, start, words);
  };
  // Under pressure, shorter copies keep the ring from overflowing while the collector learns the rules.
  const size_t most_inline =
      std::clamp<size_t>(record.room_in_ring() / 8, 64, kInlineStackWords - first_words);
  const uint64_t inline_end = start + (most_inline * 8);

  uint64_t end = stack.top() != 0 ? stack.top() : start + kLongestFiberCopy;
  const uint64_t anchor_from = inline_end - std::min(kRoomForAnchor, most_inline * 4);
  const uint64_t anchor = end > inline_end ? find_anchor(thread, stack, fp, anchor_from) : 0;
  if (anchor != 0 && add_tail(record, stack, anchor, depth_left)) end = std::min(end, anchor + 16);

  const size_t words = std::min<uint64_t>((end - start) / 8, wire::kMostStackWords - first_words);
  // The collector may take long over new code, so copies leave the ring to the records once it begins to fill.
  uint64_t* const apart = words > most_inline || record.ring_is_filling()
                              ? record.room_for_deep_stack(first_words + words)
                              : nullptr;
  if (apart != nullptr) return record.add_deep_stack(copy_to(apart, words));
  record.add_stack(copy_to(record.end(), std::min(words, most_inline)));
}

uint64_t start_of_copy(uint64_t sp) { return (sp - cpu::kRedZone) & ~uint64_t{7}; }

}  // namespace

void add_stack_copy(Thread& thread, RecordBuilder& record, StackReader& stack, const wire::Registers& at,
                    size_t depth_left) {
  const uint64_t start = start_of_copy(at.sp);
  wire::RecordHeader& header = record.header();
  header.registers = at;
  header.stack_start = start;

  // In a handler on an alternate stack, the copy goes on in the stack that the signal has interrupted.
  const stack_t alternate = sys::alternate_stack();
  const uint64_t offset = start - reinterpret_cast<uint64_t>(alternate.ss_sp);
  const size_t first_words = (alternate.ss_size - offset) / 8;
  const bool fits = offset < alternate.ss_size && first_words + 64 <= kInlineStackWords;
  const ucontext_t* context = fits ? find_outermost_context(alternate, start) : nullptr;
  if (context == nullptr) return add_words(thread, record, stack, start, at.fp, depth_left);
  const auto before = cpu::interrupted(*context);
  StackReader interrupted(thread.stack, before.sp);
  header.alternate_words = static_cast<uint16_t>(first_words);
  header.interrupted_start = start_of_copy(before.sp);
  add_words(thread, record, interrupted, header.interrupted_start, before.fp, depth_left);
}

}  // namespace nexus::probe
