// A recorder with made-up functions and samples. A stack is written as its frames from the root, each one letter.
#pragma once

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include <map>

#include "collector/recording/recorder.h"
#include "collector/sinks/profile_builder.h"
#include "profile/memory_types.h"

namespace nexus::collector {

using Stacks = std::map<std::string, int64_t>;
constexpr uint64_t kPeriod = base::kMillisecond;

inline std::shared_ptr<const Stack> stack_from(std::string_view letters,
                                               Stack::Root root = Stack::Root::None) {
  Stack stack{{}, root};
  for (auto letter = letters.rbegin(); letter != letters.rend(); ++letter)
    stack.frames.push_back({nullptr, static_cast<uint64_t>(*letter)});
  return std::make_shared<const Stack>(std::move(stack));
}

inline Sample sample_in(std::string_view stack, Scopes scopes, uint64_t ns = kPeriod,
                        Activity activity = Activity::Running) {
  return {
      {7, "main", std::move(scopes), stack_from(stack)}, activity, Remainder::None, values_of_time(ns), 1};
}

inline HeapEvent allocation(std::string_view stack, Scopes scopes, uint64_t address, uint64_t bytes) {
  return {{wire::HeapEventKind::Allocation, address, bytes, bytes},
          0,
          {7, "main", std::move(scopes), stack_from(stack)}};
}

inline HeapEvent free_of(uint64_t address) { return {{wire::HeapEventKind::Free, address, 0, 0}, 0, {}}; }

template <class Change>
wire::FunctionInfo options_with(Change change) {
  wire::FunctionInfo options{};
  options.hz = base::kSecond / kPeriod;
  options.timed = 1;
  change(options);
  return options;
}
inline const wire::FunctionInfo kPlain = options_with([](auto&) {});
inline const wire::FunctionInfo kWall = options_with([](auto& each) { each.wall = each.locks = 1; });
inline const wire::FunctionInfo kMemory = options_with([](auto& each) { each.memory = 1; });
inline const wire::FunctionInfo kSlow =
    options_with([](auto& each) { each.slower_than_ns = each.memory = 1; });

// The values of one type by stack, as "a;b". The values of the labels with these keys follow, each after a space.
inline Stacks stacks_of(const profile::Profile& profile, std::string_view type,
                        const std::vector<std::string>& keys = {}) {
  Stacks stacks;
  for (const profile::Sample& sample : profile.samples) {
    std::string text;
    for (auto index = sample.locations.rbegin(); index != sample.locations.rend(); ++index) {
      const profile::Location& location = profile.locations[*index];
      absl::StrAppend(&text, text.empty() ? "" : ";",
                      location.lines.empty() ? std::string(1, static_cast<char>(location.address))
                                             : profile.functions[location.lines[0].function].name);
    }
    for (const std::string& key : keys) {
      const profile::Label* label = profile::find_label(profile.label_sets[sample.label_set], key);
      absl::StrAppend(&text, " ",
                      label == nullptr ? "-"
                      : label->number  ? std::to_string(*label->number)
                                       : label->text);
    }
    if (const int64_t value = sample.values.at(profile::find_type(profile, type).value_or(SIZE_MAX));
        value != 0)
      stacks[text] += value;
  }
  return stacks;
}

struct RecordedProcess {
  RecordedProcess() { status.period_ns = kPeriod; }

  // Returns the scope of a call of the new function, which is in `file` if that is given.
  Scope add_function(const std::string& name, const wire::FunctionInfo& options, Recording* file) {
    const auto index = static_cast<uint32_t>(functions.profiled.size() + 2);
    functions.add_profiled({index, options, name, {}, "file"});
    if (file != nullptr) recorder.route(functions.profiled.back(), *file);
    return {index};
  }
  Recording& open(Selection selection = Selection(), uint64_t from_ns = 0) {
    return recorder.open(std::move(selection), from_ns,
                         [this](Snapshot snapshot) { delivered = std::move(snapshot); });
  }
  void add(Samples samples, std::vector<HeapEvent> heap = {}, std::vector<Call> calls = {}) {
    recorder.add({{}, std::move(samples), std::move(heap), std::move(calls)});
  }
  profile::Profile profile_of(Recording& recording, const Coverage& coverage = {}) {
    recording.deliver(coverage);
    return ProfileBuilder(nullptr, symbolizer).build(delivered);
  }

  Functions functions{true};
  SamplingStatus status;
  Recorder recorder{functions, status, PerfMap(""), 1};
  Symbolizer symbolizer;
  Snapshot delivered;
};

}  // namespace nexus::collector
