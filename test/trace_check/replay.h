// Reads a trace back the way a viewer would, sharing no code with the writers. Every flaw is a std::runtime_error.
#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trace_check {

using Time = std::optional<uint64_t>;  // nanoseconds; emit mode has none

void require(bool holds, std::string_view flaw);

class Replay {
 public:
  struct Totals {
    uint64_t calls = 0;
    uint64_t throws = 0;
    uint64_t suspends = 0;
    uint64_t total_ns = 0;
  };
  using Functions = std::map<std::string, Totals, std::less<>>;
  struct OpenCall {
    Functions::iterator function;
    Time start;
    uint64_t earlier_ns = 0;  // in a text trace, what a coroutine's `resume` has said
  };
  struct Thread {
    std::string name;
    std::vector<OpenCall> open;
    uint64_t calls = 0;
    uint64_t latest_ns = 0;
  };

  // With `log`, each event goes there as "TID TIME enter|exit|throw|suspend NAME", indented by depth.
  explicit Replay(std::ostream* log = nullptr) : log_(log) {}

  // A resumed coroutine opens a call too, since the timeline formats do not tell the two apart.
  void open(uint32_t tid, std::string_view name, Time time);
  void close(uint32_t tid, std::string_view verb, Time time);

  // A whole call of a coroutine, on a track of no thread.
  void add_async(std::string_view name, uint64_t start_ns, uint64_t end_ns, size_t arguments);

  struct AsyncTotals {
    uint64_t calls = 0;
    uint64_t total_ns = 0;
    uint64_t arguments = 0;
  };
  std::map<std::string, AsyncTotals> async;
  std::string process_name;
  Functions functions;
  std::map<uint32_t, Thread> threads;
  size_t max_depth = 0;
  uint64_t other_lines = 0;  // in a text trace, the program's own

 private:
  Thread& advance(uint32_t tid, Time time);
  void log(uint32_t tid, const Thread& thread, std::string_view verb, Time time);

  std::ostream* log_;
};

void read_text(const std::string& path, Replay& replay);
void read_json(const std::string& path, Replay& replay);
void read_perfetto(const std::string& path, Replay& replay);
// Chooses by ending.
void read_trace(const std::string& path, Replay& replay);

}  // namespace trace_check
