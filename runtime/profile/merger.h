// Sums profiles one at a time, in memory that grows only with what is new in each.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>

#include <set>
#include <string>
#include <vector>

#include "profile/input_limits.h"
#include "profile/profile.h"
#include "profile/sample_sums.h"

namespace nexus::profile {

class Merger {
 public:
  // Thread ids differ in every process, so with them the sum would grow with the number of inputs.
  // With `keep_addresses`, the instructions of one line stay apart.
  explicit Merger(bool keep_thread_ids = true, bool keep_addresses = false)
      : keep_thread_ids_(keep_thread_ids), keep_addresses_(keep_addresses) {}

  // The sum has times if all inputs with samples have.
  // Fails, and adds nothing, if the sample types are unlike the first profile's or a sum would overflow.
  absl::Status add(const Profile& more);
  Profile finish() &&;

 private:
  absl::Status add_in_millionths(Profile more);
  absl::Status check(const Profile& more);
  void add_header(const Profile& more);
  void add_timeline(const Profile& more);
  void add_sampling(const Profile& more);
  uint32_t add_mapping(const Mapping& mapping);
  uint32_t add_function(const Function& function);
  uint32_t add_location(const Location& location);
  uint32_t add_labels(std::vector<Label> labels);

  bool keep_thread_ids_;
  bool keep_addresses_;
  Profile sum_;
  SampleSums samples_;
  CallsByFunction calls_;
  std::vector<MagnitudeSum> magnitudes_;
  MagnitudeSum weights_;      // of the spans
  bool lacks_times_ = false;  // some input did, so the sum has none
  std::set<std::string> comments_;
  double sampled_seconds_ = 0;
  double sample_count_ = 0;
  // Each maps what identifies a thing to its index in sum_.
  absl::flat_hash_map<std::string, uint32_t> mappings_;
  absl::flat_hash_map<std::string, uint32_t> functions_;
  absl::flat_hash_map<std::string, uint32_t> locations_;
  absl::flat_hash_map<std::string, uint32_t> label_sets_;
};

// "samples/count, cpu/nanoseconds"
std::string describe_types(const std::vector<ValueType>& types);

}  // namespace nexus::profile
