#include "replay.h"

#include <algorithm>
#include <filesystem>
#include <ostream>
#include <stdexcept>

namespace trace_check {

void require(bool holds, std::string_view flaw) {
  if (!holds) throw std::runtime_error(std::string(flaw));
}

void Replay::open(uint32_t tid, std::string_view name, Time time) {
  Thread& thread = advance(tid, time);
  auto function = functions.find(name);
  if (function == functions.end()) function = functions.emplace(name, Totals{}).first;
  ++function->second.calls;
  ++thread.calls;
  thread.open.push_back({function, time});
  max_depth = std::max(max_depth, thread.open.size());
  log(tid, thread, "enter", time);
}

void Replay::add_async(std::string_view name, uint64_t start_ns, uint64_t end_ns, size_t arguments) {
  require(start_ns <= end_ns, "an async slice ends before it begins");
  AsyncTotals& totals = async[std::string(name)];
  ++totals.calls;
  totals.total_ns += end_ns - start_ns;
  totals.arguments += arguments;
}

void Replay::close(uint32_t tid, std::string_view verb, Time time) {
  Thread& thread = advance(tid, time);
  require(!thread.open.empty(), "a call ends that never began");
  const OpenCall& call = thread.open.back();
  Totals& totals = call.function->second;
  require(verb == "exit" || verb == "throw" || verb == "suspend", "a call ends in an unknown way");
  require(time.has_value() == call.start.has_value(), "only one end of a call has a time");
  totals.throws += verb == "throw" ? 1 : 0;
  totals.suspends += verb == "suspend" ? 1 : 0;
  totals.total_ns += time.value_or(0) - call.start.value_or(0);
  log(tid, thread, verb, time);
  thread.open.pop_back();
}

Replay::Thread& Replay::advance(uint32_t tid, Time time) {
  Thread& thread = threads[tid];
  require(time.value_or(UINT64_MAX) >= thread.latest_ns, "time runs backwards");
  thread.latest_ns = time.value_or(thread.latest_ns);
  return thread;
}

void Replay::log(uint32_t tid, const Thread& thread, std::string_view verb, Time time) {
  if (log_ == nullptr) return;
  *log_ << tid << ' ' << (time ? std::to_string(*time) : "-")
        << std::string((2 * thread.open.size()) - 1, ' ') << verb << ' ' << thread.open.back().function->first
        << '\n';
}

void read_trace(const std::string& path, Replay& replay) {
  require(std::filesystem::exists(path), "there is no such file");
  const auto read = path.ends_with(".json")      ? read_json
                    : path.ends_with(".pftrace") ? read_perfetto
                                                 : read_text;
  read(path, replay);
}

}  // namespace trace_check
