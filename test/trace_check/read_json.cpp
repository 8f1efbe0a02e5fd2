#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "replay.h"

namespace trace_check {
namespace {

struct Slice {
  size_t index;
  uint64_t start_ns;
  uint64_t end_ns;
  std::string name;
  std::string verb;
};

uint64_t nanoseconds(const nlohmann::json& microseconds) {
  require(microseconds.get<double>() >= 0, "a time is negative");
  return static_cast<uint64_t>(std::llround(microseconds.get<double>() * 1e3));
}

void replay_thread(uint32_t tid, std::vector<Slice>& slices, bool callers_first, Replay& replay) {
  std::ranges::sort(slices, {}, [&](const Slice& s) {
    return std::tuple(s.start_ns, ~s.end_ns, callers_first ? s.index : ~s.index);
  });
  std::vector<const Slice*> open;
  const auto close_innermost = [&] {
    replay.close(tid, open.back()->verb, open.back()->end_ns);
    open.pop_back();
  };
  for (const Slice& slice : slices) {
    while (!open.empty() && open.back()->end_ns < slice.end_ns) {
      require(open.back()->end_ns <= slice.start_ns, "two calls overlap without nesting");
      close_innermost();
    }
    replay.open(tid, slice.name, slice.start_ns);
    open.push_back(&slice);
  }
  while (!open.empty()) close_innermost();
}

}  // namespace

void read_json(const std::string& path, Replay& replay) {
  const nlohmann::json trace = nlohmann::json::parse(std::ifstream(path));
  std::map<uint32_t, std::vector<Slice>> slices;
  std::map<nlohmann::json, const nlohmann::json*> begun;  // by category, name and id
  for (const nlohmann::json& event : trace.at("traceEvents")) {
    // Viewers need these five fields on every event, metadata included.
    const auto name = event.at("name").get<std::string>();
    const auto phase = event.at("ph").get<std::string>();
    const auto tid = event.at("tid").get<uint32_t>();
    const uint64_t start_ns = nanoseconds(event.at("ts"));
    require(event.at("pid").get<uint32_t>() != 0, "an event has no process");
    if (phase == "X") {
      slices[tid].push_back({slices[tid].size(), start_ns, start_ns + nanoseconds(event.at("dur")), name,
                             event.value("cat", "exit")});
    } else if (phase == "b" || phase == "e") {
      const nlohmann::json key = nlohmann::json::array({event.at("cat"), name, event.at("id2").at("local")});
      const nlohmann::json* begin = std::exchange(begun[key], phase == "b" ? &event : nullptr);
      require((begin == nullptr) == (phase == "b"), "the events of an async slice do not pair");
      if (begin != nullptr)
        replay.add_async(name, nanoseconds(begin->at("ts")), start_ns,
                         begin->value("args", nlohmann::json()).size());
    } else {
      require(phase == "M" && (name == "thread_name" || name == "process_name"),
              "an event is of no known kind");
      (name == "thread_name" ? replay.threads[tid].name : replay.process_name) = event.at("args").at("name");
    }
  }
  for (const auto& [key, begin] : begun) require(begin == nullptr, "an async slice has no end");
  // Of two slices that coincide, release 0.1.0 wrote the caller later.
  const bool callers_first = trace.contains("otherData") && trace["otherData"].at("order") == "callers first";
  for (auto& [tid, thread_slices] : slices) replay_thread(tid, thread_slices, callers_first, replay);
}

}  // namespace trace_check
