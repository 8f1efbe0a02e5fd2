// Profiles that use every part of the model. The same seed gives the same profile.
#pragma once

#include <random>
#include <string>

#include "profile/profile.h"

namespace nexus::profile {

class RandomProfile {
 public:
  explicit RandomProfile(uint64_t seed) : random_(seed) {}

  Profile make() {
    Profile profile;
    profile.sample_types = {{"samples", "count"}, {"cpu", "nanoseconds"}};
    profile.default_type = below(2);
    profile.period_type = profile.sample_types[1];
    profile.period = number();
    profile.time_ns = number();
    profile.duration_ns = number();
    profile.sampling = Sampling{.rate_hz = below(20'000), .lost = below(9)};
    profile.other_comments = {"built with\n" + name()};
    add_code(profile);
    add_samples(profile);
    for (const char* function : {"A::run", "has function=in it", "outer::lambda@7"}) {
      if (below(3) != 0) profile.calls.push_back(calls(function));
    }
    if (below(2) == 0) add_times(profile);
    return profile;
  }

 private:
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  int64_t number() { return static_cast<int64_t>(random_() >> (24 + below(40))); }

  std::string name() {
    constexpr const char* kParts[] = {"f", "ns::g", "<int, 3>", ";", " ", "operator()",
                                      "é", "#",     ":",        "=", "7", "\""};
    std::string text;
    for (uint32_t parts = 1 + below(3); parts > 0; --parts) text += kParts[below(std::size(kParts))];
    return text;
  }

  void add_code(Profile& profile) {
    for (const char* file : {"/bin/app", "/lib/libz.so"}) {
      const auto start = static_cast<uint64_t>(number());
      profile.mappings.push_back({start, start + 4096, 0, file, file + name(), below(2) == 0});
    }
    profile.functions.resize(1 + below(12));
    for (Function& function : profile.functions) function = {name(), name(), name(), number()};
    profile.locations.resize(1 + below(20));
    for (Location& location : profile.locations) {
      if (below(4) != 0) location.mapping = below(2);
      location.address = random_();
      location.lines.resize(below(4));
      for (Line& line : location.lines) line = {below(profile.functions.size()), below(3)};
    }
  }

  // A reader numbers label sets in the order of their first use.
  void add_samples(Profile& profile) {
    profile.samples.resize(1 + below(40));
    for (Sample& sample : profile.samples) {
      sample.values = {below(50), number()};
      sample.locations.resize(below(6));
      for (uint32_t& location : sample.locations) location = below(profile.locations.size());
      sample.label_set = below(profile.label_sets.size() + 1);
      if (sample.label_set < profile.label_sets.size()) continue;
      profile.label_sets.push_back({{"thread", name(), std::nullopt, ""}, {"tid", "", sample.label_set, ""}});
      if (below(3) == 0) profile.label_sets.back().push_back({"zero", "", 0, ""});
    }
  }

  // A file holds whole microseconds.
  void add_times(Profile& profile) {
    const auto microseconds = [this](size_t limit) { return int64_t{1000} * below(limit); };
    profile.timeline = Timeline{{profile.time_ns, profile.time_ns + 2'000'000'000}};
    for (Sample& sample : profile.samples) {
      for (uint32_t spans = 1 + below(5); spans > 0; --spans) {
        const int64_t start_ns = profile.time_ns + microseconds(1'000'000);
        const int64_t ns = microseconds(below(2) == 0 ? 3 : 1'000'000);
        add_span(sample.spans,
                 {start_ns, start_ns + ns, ns != 0 && below(2) == 0 ? ns : 1000 + microseconds(9999)});
      }
    }
  }

  CallGroup group() {
    CallGroup group{.calls = 1 + below(9)};
    if (below(3) == 0) group.kept = below(group.calls);
    if (below(4) == 0) return group;
    Timing& timing = group.timing.emplace();
    timing.min_ns = timing.max_ns = 1 + below(1'000'000);
    timing.total_ns = timing.min_ns * group.calls;
    timing.histogram.add(timing.min_ns, group.calls);
    return group;
  }

  CallStats calls(const char* function) {
    CallStats stats{.function = function, .calls = 1 + below(30), .kept = {}, .timing = {}};
    if (below(3) == 0) stats.kept = below(stats.calls);
    for (uint32_t groups = below(4); groups > 0; --groups) {
      stats.by_label[name()][below(5) == 0 ? "" : name()] = group();
      add_calls(stats.by_size, uint64_t{below(32)} << 5, group());
    }
    if (below(4) == 0) return stats;
    Timing timing;
    timing.min_ns = UINT64_MAX;
    for (uint64_t call = 0; call < stats.calls; ++call) {
      const auto ns = static_cast<uint64_t>(number());
      timing.total_ns += ns;
      timing.min_ns = std::min(timing.min_ns, ns);
      timing.max_ns = std::max(timing.max_ns, ns);
      timing.histogram.add(ns, 1);
      SlowCall slow{number(), ns, below(99), name()};
      if (below(2) == 0) slow.labels[name()] = name();
      if (below(2) == 0) slow.size = below(3);
      note_slow_call(timing.slowest, slow);
    }
    stats.timing = timing;
    return stats;
  }

  std::mt19937_64 random_;
};

}  // namespace nexus::profile
