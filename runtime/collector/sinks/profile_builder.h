// Turns the snapshots of one recording into profiles: it names their frames, and takes Nexus's own out.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>

#include "collector/recording/recording.h"
#include "collector/symbols/counted_code.h"
#include "collector/symbols/symbolizer.h"

namespace nexus::collector {

class ProfileBuilder {
 public:
  // Without `keeps_addresses`, the instructions of one line of the system's code share a location.
  ProfileBuilder(const Binary* main_binary, Symbolizer& symbolizer, bool keeps_addresses = false);

  // These two take the symbolizer's lock. A snapshot replaces the one before it.
  profile::Profile& build(Snapshot snapshot);
  // Takes in the names that the symbolizer has learnt since they were looked up. Returns whether there may be any.
  bool update_names();
  [[nodiscard]] const profile::Profile& profile() const { return profile_; }

 private:
  bool take_new_names();
  std::vector<uint32_t> locate(const std::vector<NamedFrame>& frames);
  uint32_t locate(const Frame& code);
  uint32_t locate(const NamedFrame& frame);
  [[nodiscard]] std::string_view function_at(uint32_t location) const;
  [[nodiscard]] bool shows(uint32_t location, std::string_view name) const;
  std::vector<profile::Line> lines_at(const Frame& frame);
  uint32_t function_index(const profile::Function* function);
  uint32_t mapping_index(const Binary& binary);

  // The file or the marker that `leaf` lies in. Empty if its code counts its work.
  std::string_view name_if_uncounted(const NamedFrame& leaf);

  Symbolizer& symbolizer_;
  CountedCode counted_;
  bool keeps_addresses_;
  size_t revision_ = 0;
  profile::Profile profile_;
  // These lead to indices into the profile's tables, which last from one snapshot to the next.
  absl::flat_hash_map<const Binary*, uint32_t> mappings_;
  absl::flat_hash_map<const profile::Function*, uint32_t> functions_;
  absl::flat_hash_map<Frame, uint32_t> locations_;
  std::map<std::pair<const Binary*, std::vector<profile::Line>>, uint32_t> system_locations_;
  absl::flat_hash_map<std::pair<uint64_t, const profile::Function*>, uint32_t> named_locations_;
};

}  // namespace nexus::collector
