#include "report/page_waits.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "report/waits.h"
#include "report/wake_ups.h"

namespace nexus::report {
namespace {

// The page breaks ties by the order of these, and so as `top` does.
using NumberedWaits = std::map<SampleWait, int64_t>;

void write_wait_lists(llvm::json::OStream& json, NumberedWaits& waits) {
  json.attributeArray("rows", [&] {
    const Wait* previous = nullptr;
    for (const auto& [each, number] : waits) {
      if (previous == nullptr || *previous != each.wait)
        json.value(
            {std::string(name_of(each.wait.kind)), describe(each.wait, false), describe(each.wait, true)});
      previous = &each.wait;
    }
  });
  json.attributeArray("cases", [&] {
    const SampleWait* previous = nullptr;
    int64_t row = -1;
    int64_t cause = -1;
    int64_t count = 0;
    for (auto& [each, number] : waits) {
      const bool is_new_row = previous == nullptr || previous->wait != each.wait;
      row += is_new_row ? 1 : 0;
      cause += is_new_row || previous->cause != each.cause ? 1 : 0;
      json.value(llvm::json::Object{{"row", row},
                                    {"cause", cause},
                                    {"text", each.cause ? describe(each.wait.kind, *each.cause, false) : ""},
                                    {"deadlock", each.is_deadlock},
                                    {"ownerless", each.is_ownerless}});
      number = count++;
      previous = &each;
    }
  });
}

// Only the longest are written, so that they add little to the page.
void write_wake_ups(llvm::json::OStream& json, const profile::Profile& profile,
                    const profile::FrameTable& table, std::span<const profile::Sample* const> samples) {
  constexpr size_t kMostWakeUps = 20'000;
  std::vector<WakeUp> wake_ups = find_wake_ups(profile, table);
  std::ranges::sort(wake_ups, {},
                    [](const WakeUp& each) { return std::tuple(-each.waited_ns, each.time_ns, each.tid); });
  if (wake_ups.size() > kMostWakeUps) wake_ups.resize(kMostWakeUps);
  absl::flat_hash_map<const profile::Sample*, size_t> places;
  for (size_t place = 0; place < samples.size() && !wake_ups.empty(); ++place) places[samples[place]] = place;
  const int64_t origin_ns = std::clamp<int64_t>(profile.time_ns, 0, profile::kLatestTimeNs);
  json.attributeArray("wakeUps", [&] {
    for (const WakeUp& each : wake_ups)
      json.value({each.time_ns - origin_ns, places[each.sample], each.waker_tid});
  });
}

}  // namespace

void write_page_waits(llvm::json::OStream& json, const profile::Profile& profile,
                      const profile::FrameTable& table, std::span<const profile::Sample* const> samples) {
  if (!may_have_waits(profile)) return;
  NumberedWaits waits;
  std::vector<const int64_t*> numbers;
  numbers.reserve(samples.size());
  std::vector<uint32_t> stack;
  for (const profile::Sample* sample : samples) {
    table.frames_of(*sample, stack);
    const std::optional<SampleWait> wait = wait_of(table, stack, profile.label_sets[sample->label_set]);
    numbers.push_back(wait ? &waits[*wait] : nullptr);
  }
  json.attributeObject("waits", [&] {
    write_wait_lists(json, waits);
    json.attributeArray("bySample", [&] {
      for (const int64_t* number : numbers) json.value(number != nullptr ? *number : -1);
    });
    write_wake_ups(json, profile, table, samples);
  });
}

}  // namespace nexus::report
