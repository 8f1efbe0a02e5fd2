#include "profile/work.h"

#include "base/text.h"
#include "profile/label_names.h"
#include "profile/memory_types.h"

namespace nexus::profile {
namespace {

// By location.
std::vector<bool> find_sampler_of_work(const Profile& profile) {
  std::vector<bool> is_sampler;
  is_sampler.reserve(profile.locations.size());
  for (const Location& location : profile.locations) {
    is_sampler.push_back(!location.lines.empty() &&
                         name_of(profile.functions[location.lines.back().function]) == "nexus_work_sample");
  }
  return is_sampler;
}

}  // namespace

void UncountedLabels::add(Sample& sample, std::string_view file) {
  const auto [entry, is_new] = known_.try_emplace({sample.label_set, std::string(file)}, sets_.size());
  if (is_new) {
    std::vector<Label> labels = sets_[sample.label_set];
    labels.push_back({std::string(kUncountedLabel), std::string(file), std::nullopt, {}});
    sets_.push_back(std::move(labels));
  }
  sample.label_set = entry->second;
}

std::optional<Uncounted> uncounted_of(const Profile& profile) {
  std::optional<size_t> time = find_type(profile, "cpu");
  if (!time) time = find_type(profile, "wall");
  if (!time || !find_type(profile, kWork)) return std::nullopt;
  const std::vector<bool> is_sampler = find_sampler_of_work(profile);
  double whole = 0;
  std::map<std::string, double> by_file;
  for (const Sample& sample : profile.samples) {
    const std::vector<Label>& labels = profile.label_sets[sample.label_set];
    if (sample.values[*time] <= 0 || is_blocked(labels) ||
        std::ranges::any_of(sample.locations, [&](uint32_t location) { return is_sampler[location]; }))
      continue;
    whole += static_cast<double>(sample.values[*time]);
    if (const Label* file = find_label(labels, kUncountedLabel))
      by_file[file->text] += static_cast<double>(sample.values[*time]);
  }
  if (whole == 0) return std::nullopt;
  Uncounted uncounted;
  for (const auto& [file, ns] : by_file)
    uncounted.share += uncounted.files.emplace_back(file, ns / whole).second;
  std::ranges::sort(uncounted.files, {},
                    [](const auto& file) { return std::pair(-file.second, file.first); });
  return uncounted;
}

void add_work_type(Profile& profile) {
  if (find_type(profile, kWork)) return;
  profile.sample_types.push_back(work_type());
  for (CallStats& stats : profile.calls) stats.work = 0;
  UncountedLabels labels(profile.label_sets);
  for (Sample& sample : profile.samples) {
    sample.values.push_back(0);
    if (!is_blocked(profile.label_sets[sample.label_set]))
      labels.add(sample, profile.mappings.empty() ? "[unknown]" : base::file_name(profile.mappings[0].file));
  }
}

}  // namespace nexus::profile
