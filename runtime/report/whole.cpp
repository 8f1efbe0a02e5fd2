#include "report/whole.h"

#include <cstdlib>

namespace nexus::report {

void Whole::add(int64_t value, const std::vector<profile::Label>& labels) {
  (value < 0 ? negative : positive) += std::abs(value);
  const profile::Label* mark = find_label(labels, "pprof::base");
  if (mark != nullptr && mark->text == "true") base += std::abs(value);
}

Whole whole_of(const profile::Profile& profile) {
  Whole whole;
  for (const profile::Sample& sample : profile.samples)
    whole.add(sample.values[profile.default_type], profile.label_sets[sample.label_set]);
  return whole;
}

}  // namespace nexus::report
