// Streams trace events into a file, in bounded memory.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nexus::timeline {

enum class EventKind : uint8_t { Enter, Exit, Throw, Suspend, Resume };

// A label of a slice. It has either text or a number, and its strings are printable.
struct Argument {
  std::string key;
  std::string text;
  std::optional<int64_t> number;
};
using Arguments = std::vector<Argument>;

struct Event {
  uint64_t time_ns;      // since the process's first event; never decreases on a thread
  uint64_t duration_ns;  // Exit, Throw and Suspend: since the Enter or Resume that they close
  uint32_t function;
  uint32_t depth : 24;  // calls that enclose this one
  EventKind kind : 5;   // the fields fill their word, so a store needs no load
  bool timed : 1;       // false in emit mode, which only text files see; the two times then mean nothing
  // A coroutine's call is a row of stretches. This and `earlier_ns` are set in each event but its Enter, if it ever suspends.
  bool is_stretch : 1 = false;
  bool has_arguments : 1 = false;  // only in an Enter or a Resume; see TraceWriter::add_arguments
  uint64_t earlier_ns = 0;         // the call's duration as the stretch began; 0 only in the first
};
// Every event passes from one thread's cache to another's.
static_assert(sizeof(Event) == 32);

// A whole call of a coroutine, which belongs to no thread. Its running stretches are events of their threads.
struct AsyncSlice {
  uint32_t function;
  uint32_t tid;  // of its last stretch
  uint64_t from_ns;
  uint64_t until_ns;
  Arguments arguments;
};

// A list of events whose room can be filled through a pointer, and is not cleared between uses.
class EventBatch {
 public:
  // Gives room for `count` more events. The caller fills some and passes their end to commit().
  Event* reserve(size_t count) {
    if (room_.size() - size_ < count) room_.resize(size_ + count);
    return room_.data() + size_;
  }
  void commit(const Event* end) { size_ = static_cast<size_t>(end - room_.data()); }
  void push_back(const Event& event) { commit(&(*reserve(1) = event) + 1); }
  void clear() { size_ = 0; }

  [[nodiscard]] std::span<Event> events() { return {room_.data(), size_}; }
  [[nodiscard]] size_t capacity() const { return room_.capacity(); }

 private:
  std::vector<Event> room_;
  size_t size_ = 0;
};

// Each thread's events are well nested. The caller closes the calls left open before it calls finish(), except
// in a text file, where the missing exits show what was running.
class TraceWriter {
 public:
  virtual ~TraceWriter() = default;

  // Says when the time 0 of the events was, by the boot clock, before the first is written. The timeline formats
  // count from the boot, so that the traces of several processes line up.
  virtual void set_origin(uint64_t boot_ns) = 0;
  // This is called before the function's first event. Ids are small and dense.
  virtual void define_function(uint32_t id, std::string_view name) = 0;
  // This is called before the thread's first event, and again when its name changes.
  virtual void name_thread(uint32_t tid, std::string_view name) = 0;
  // The same for an id that is no thread's. Only Perfetto's format tells the two apart.
  virtual void name_track(uint32_t id, std::string_view name) { name_thread(id, name); }
  // Gives the next write one list for each of its events that has arguments, in their order.
  virtual void add_arguments(std::vector<Arguments> lists) = 0;
  virtual void write(uint32_t tid, std::span<const Event> events) = 0;
  // The same, for a writer that would have to copy the events. It may exchange the batch for another.
  virtual void take(uint32_t tid, EventBatch& batch) { write(tid, batch.events()); }
  // An arrow between two threads that have not ended. Only Perfetto's format has these.
  virtual void write_wake_up(uint32_t /*waker*/, uint32_t /*woken*/, uint64_t /*time_ns*/) {}
  // Only the timeline formats show these.
  virtual void write_async(const std::vector<AsyncSlice>& /*slices*/) {}
  // This is called after the thread's last event. The id may come back as another thread.
  virtual void end_thread(uint32_t tid) = 0;
  // Leaves a valid file with all that was written. Both return the first error since the file was opened.
  virtual absl::Status flush() = 0;
  virtual absl::Status finish() = 0;
};

struct Destination {
  int descriptor;  // open for writing; the writer takes it over
  std::string path;
  uint32_t pid;
  std::string_view process_name;
  bool is_shared = false;  // others write to the file too; otherwise it is empty
};

// The path's ending chooses the format: .json is Chrome trace JSON, .pftrace is Perfetto's protobuf, anything
// else is text.
std::unique_ptr<TraceWriter> make_trace_writer(const Destination& destination);

}  // namespace nexus::timeline
