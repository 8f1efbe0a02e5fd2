// Keeps one file's profile, and owns the conventions of its content.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "collector/aggregate/delta.h"
#include "collector/sinks/slow_call_samples.h"
#include "collector/symbols/perf_map.h"
#include "collector/symbols/symbolizer.h"
#include "profile/profile.h"
#include "profile/sample_sums.h"

namespace nexus::collector {

class ProfileBuilder {
 public:
  ProfileBuilder(const Binary* main_binary, Symbolizer& symbolizer, PerfMap& perf_map);

  // These two take the symbolizer's lock.
  const profile::Profile& apply(Delta& delta);
  // Takes in the names that the symbolizer has learnt since they were looked up. Returns whether there may be any.
  bool update_names();
  [[nodiscard]] const profile::Profile& profile() const {
    return with_slow_calls_ ? *with_slow_calls_ : profile_;
  }

 private:
  bool take_new_names();
  void name_namesakes(const FunctionNames& names);
  void set_layout(const Layout& layout);
  void add_new_locations(const Delta& delta);
  profile::Sample& sample_of(const SampleKey& key);
  void add(const SampleKey& key, const Values& values);
  void withdraw(const SampleKey& key, const Values& values);
  [[nodiscard]] std::string_view function_at(uint32_t location) const;
  // Also drops the hooks on waits, wherever they are.
  void drop_leaves(std::vector<uint32_t>& locations, bool (*is_unwanted)(std::string_view)) const;
  std::vector<uint32_t> locations_of_holders(const Contention& contention);
  [[nodiscard]] bool shows(const std::vector<uint32_t>& locations, const std::string& name) const;
  void add_location(const Frame& frame);
  uint32_t location_of(const profile::Function* function);
  std::vector<profile::Line> lines_at(const Frame& frame);
  uint32_t function_index(const profile::Function* function);
  uint32_t mapping_index(const Binary& binary);
  uint32_t label_set_of(const SampleKey& key);

  Symbolizer& symbolizer_;
  PerfMap& perf_map_;
  size_t revision_ = 0;
  bool has_states_ = false;
  profile::Profile profile_;
  SlowCallSamples slow_calls_;
  std::optional<profile::Profile> with_slow_calls_;
  absl::flat_hash_map<const Binary*, uint32_t> mappings_;
  absl::flat_hash_map<const profile::Function*, uint32_t> functions_;
  absl::flat_hash_map<Frame, uint32_t> locations_;
  std::map<std::pair<const Binary*, std::vector<profile::Line>>, uint32_t> system_locations_;
  absl::flat_hash_map<const profile::Function*, uint32_t> made_up_locations_;
  absl::flat_hash_map<const Function*, const profile::Function*> annotated_;
  absl::flat_hash_map<
      std::tuple<const Function*, wire::Relation, bool, uint32_t, std::string, std::string, std::string>,
      uint32_t>
      label_sets_;
  profile::SampleIndex samples_{profile_.samples};
  std::vector<uint32_t> generated_;
};

}  // namespace nexus::collector
