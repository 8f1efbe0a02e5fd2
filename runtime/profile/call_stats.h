// How often an annotated function was called and how long that took.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nexus::profile {

// Durations, each rounded by at most 0.2%, so that merging adds no further error.
class LatencyHistogram {
 public:
  void add(uint64_t ns, uint64_t count);
  [[nodiscard]] const std::map<uint64_t, uint64_t>& counts() const { return counts_; }
  bool operator==(const LatencyHistogram&) const = default;

 private:
  std::map<uint64_t, uint64_t> counts_;
};

struct SlowCall {
  int64_t start_ns = 0;  // since the epoch
  uint64_t duration_ns = 0;
  uint64_t tid = 0;
  std::string thread;
  uint64_t id = 0;  // by which the collector knows the call's samples; no file has it
  std::map<std::string, std::string> labels{};
  std::optional<uint64_t> size{};
  std::optional<uint64_t> work{};
  bool operator==(const SlowCall&) const = default;
};

struct Percentiles {
  uint64_t p50_ns = 0;
  uint64_t p90_ns = 0;
  uint64_t p99_ns = 0;
  bool operator==(const Percentiles&) const = default;
};

constexpr size_t kSlowestCalls = 10;

struct Timing {
  uint64_t total_ns = 0;
  uint64_t min_ns = 0;
  uint64_t max_ns = 0;
  LatencyHistogram histogram;
  std::vector<SlowCall> slowest;  // at most ten, the slowest first

  // Another tool that rewrites a profile keeps its comments and loses its histogram. The percentiles that the
  // comment stated then hold until more calls are added.
  bool histogram_lost = false;
  std::optional<Percentiles> stated;

  bool operator==(const Timing&) const = default;
};

// What the threads inside a function have asked of the allocator.
struct Allocations {
  uint64_t count = 0;
  uint64_t bytes = 0;
  bool operator==(const Allocations&) const = default;
};

// Some of a function's calls: those with one value of a label, or with one size.
struct CallGroup {
  uint64_t calls = 0;
  std::optional<uint64_t> kept{};
  std::optional<Timing> timing{};  // it lists no slowest calls
  std::optional<uint64_t> work{};
  bool operator==(const CallGroup&) const = default;
};
using CallsByValue = std::map<std::string, CallGroup>;
// Sizes that are within about 6% of each other share a group, under one of them.
using CallsBySize = std::map<uint64_t, CallGroup>;

struct CallStats {
  std::string function;
  uint64_t calls = 0;
  std::optional<uint64_t> kept;  // with slower_than
  std::optional<Timing> timing;  // absent with timing=off
  std::optional<Allocations> allocations = std::nullopt;
  std::map<std::string, CallsByValue> by_label{};  // by key
  CallsBySize by_size{};
  std::optional<uint64_t> work{};  // absent unless the program counts it
  bool operator==(const CallStats&) const = default;
};

// Percentiles go by nearest rank, and are zero before a call has ended. They are absent for a sum in which a
// histogram was lost.
std::optional<Percentiles> percentiles_of(const Timing& timing);

// Puts `call` in its place if it is one of the slowest.
void note_slow_call(std::vector<SlowCall>& slowest, const SlowCall& call);

// Adds `more` to `sum`. A timing in which no call has ended yet leaves the minimum as it is.
void add_calls(CallStats& sum, const CallStats& more);
void add_calls(CallGroup& sum, const CallGroup& more);
void add_calls(CallsBySize& sum, uint64_t size, const CallGroup& more);

// One sum for each function, in the order in which they first came.
class CallsByFunction {
 public:
  void add(const CallStats& more);
  [[nodiscard]] const std::vector<CallStats>& all() const { return all_; }
  std::vector<CallStats> take() && { return std::move(all_); }

 private:
  std::vector<CallStats> all_;
  std::map<std::string, size_t> index_;
};

}  // namespace nexus::profile
