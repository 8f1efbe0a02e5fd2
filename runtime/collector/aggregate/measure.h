// Turns samples into the values of one file. Aggregation and the sinks know values only by their types and places.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "collector/samples/sample.h"
#include "profile/profile.h"
#include "wire/blocks.h"

namespace nexus::collector {

// One for each sample type. The first is a count of samples.
using Values = absl::InlinedVector<uint64_t, 2>;

inline void add_values(Values& sum, const Values& more) {
  if (sum.size() < more.size()) sum.resize(more.size());
  for (size_t type = 0; type < more.size(); ++type) sum[type] += more[type];
}

// Takes no more than there is.
template <class Sum>
void subtract_values(Sum& sum, const Values& part) {
  for (size_t type = 0; type < std::min(sum.size(), part.size()); ++type) {
    const auto had = static_cast<uint64_t>(sum[type]);
    sum[type] = static_cast<Sum::value_type>(had - std::min(had, part[type]));
  }
}

struct Layout {
  std::vector<profile::ValueType> sample_types;
  size_t default_type = 0;
  int64_t period = 0;        // in the default type
  bool has_states = false;   // samples tell whether their thread was running
  uint64_t substantial = 0;  // a thread with this much of the default type is worth a label of its own
  // The types from here on are levels, such as the bytes in use. They do not add up: each delta has them whole.
  size_t first_level = SIZE_MAX;
};

// What a user should know of how a file was sampled. Each text has a cause and, where there is one, a remedy.
struct Remarks {
  uint64_t rate_hz = 0;
  std::vector<std::string> notes;
  std::string why_unsampled;
  std::string why_incomplete;
};

class Measure {
 public:
  virtual ~Measure() = default;

  // Tells of a function whose samples go into the file.
  virtual void admit(const wire::FunctionInfo& function) = 0;
  [[nodiscard]] virtual Layout layout() const = 0;
  // Empty for a sample that the file leaves out.
  virtual Values weigh(const Sample& sample) = 0;
  [[nodiscard]] virtual Remarks remarks() const = 0;
};

}  // namespace nexus::collector
