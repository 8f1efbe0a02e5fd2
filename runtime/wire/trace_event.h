// One word of a trace ring: 3 bits of kind, 21 of function and the low 40 of the count.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nexus::wire {

enum class EventKind : uint8_t {
  Enter,
  Exit,
  Throw,
  Suspend,
  Resume,
  ThreadStart,  // the count is the thread's id; it ends the ring's previous thread
  ThreadEnd,
  Note,  // 3 bits of Note take the place of the function's highest, and the rest is its value
};

// Those from Resumes to Defers tell more of the thread's next Resume or Suspend, which is a coroutine's.
enum class Note : uint8_t {
  ThreadName,  // the function is a piece's number; the count is four bytes of the name
  Resumes,     // the call's id
  Started,     // the count from which its duration runs
  Awaits,      // these three have the call's id
  Yields,
  Defers,
  Labels,  // seven bytes of the labels of the next Enter; see below
};
constexpr int kNoteBits = 58;
constexpr uint64_t kNoteMask = (uint64_t{1} << kNoteBits) - 1;

// The bytes of a call's Labels notes, the lowest first, are for each label the size of its key, the key, the size of its
// text, and the text. A number has kNumberLabel as its size, and eight bytes. Zeros fill the last note.
constexpr size_t kLabelBytesPerNote = 7;
constexpr uint64_t kFirstLabelsNote = uint64_t{1} << 56;
constexpr uint8_t kNumberLabel = 255;
constexpr size_t kMostLabelNotes = 600;

constexpr int kCountBits = 40;
constexpr uint64_t kCountMask = (uint64_t{1} << kCountBits) - 1;
constexpr size_t kMaxTracedFunctions = size_t{1} << 21;
constexpr uint32_t kNamePieces = 4;

constexpr uint64_t make_event(EventKind kind, uint32_t function, uint64_t count) {
  return static_cast<uint64_t>(kind) << 61 | uint64_t{function} << kCountBits | (count & kCountMask);
}
constexpr EventKind kind_of(uint64_t event) { return static_cast<EventKind>(event >> 61); }
constexpr uint32_t function_of(uint64_t event) { return event >> kCountBits & (kMaxTracedFunctions - 1); }

constexpr uint64_t make_note(Note note, uint64_t value) {
  return make_event(EventKind::Note, 0, 0) | static_cast<uint64_t>(note) << kNoteBits | (value & kNoteMask);
}
constexpr Note note_of(uint64_t event) { return static_cast<Note>(event >> kNoteBits & 7); }

// The whole count of an event that happened minutes before `now` at most, or a moment after.
constexpr uint64_t count_of(uint64_t event, uint64_t now) {
  const uint64_t latest = now + (kCountMask >> 4);
  return latest - ((latest - event) & kCountMask);
}

}  // namespace nexus::wire
