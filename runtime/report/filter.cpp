#include "report/filter.h"

#include <absl/functional/function_ref.h>

#include <algorithm>

#include "profile/frame_table.h"
#include "profile/outer_labels.h"
#include "profile/unused.h"
#include "report/filter_calls.h"
#include "report/globs.h"

namespace nexus::report {
namespace {

using profile::Frame;
using profile::FrameTable;
using profile::Profile;
using profile::Sample;
using FrameTest = absl::FunctionRef<bool(const Frame&)>;

// For each location, whether one of its frames passes the test.
std::vector<bool> locations_with(const Profile& profile, const FrameTable& table, FrameTest test) {
  std::vector<bool> found(profile.locations.size());
  for (size_t location = 0; location < found.size(); ++location)
    found[location] = std::ranges::any_of(table.frames_at(location), test);
  return found;
}

bool has_any(const Sample& sample, const std::vector<bool>& locations) {
  return std::ranges::any_of(sample.locations, [&](uint32_t location) { return locations[location]; });
}

// Takes frames out of stacks. A location that loses some of its inlined frames gets a copy without them.
class FrameRemover {
 public:
  FrameRemover(Profile& profile, const FrameTable& table, FrameTest is_removed) {
    const size_t count = profile.locations.size();
    for (uint32_t index = 0; index < count; ++index) {
      const std::span<const Frame> frames = table.frames_at(index);
      const auto removed = static_cast<size_t>(std::ranges::count_if(frames, is_removed));
      if (removed == 0 || removed == frames.size()) {
        replacements_.push_back(removed == 0 ? index : kGone);
        continue;
      }
      profile::Location copy = profile.locations[index];
      // Lines are in the opposite order of frames.
      size_t kept = 0;
      for (size_t line = 0; line < frames.size(); ++line) {
        if (!is_removed(frames[frames.size() - 1 - line])) copy.lines[kept++] = copy.lines[line];
      }
      copy.lines.resize(kept);
      replacements_.push_back(static_cast<uint32_t>(profile.locations.size()));
      profile.locations.push_back(std::move(copy));
    }
  }

  void remove_from(Sample& sample) const {
    for (uint32_t& location : sample.locations) location = replacements_[location];
    std::erase(sample.locations, kGone);
  }

 private:
  static constexpr uint32_t kGone = UINT32_MAX;
  std::vector<uint32_t> replacements_;
};

std::vector<bool> names_of_globs(const FrameTable& table, const std::vector<std::string>& globs,
                                 const std::string& option, std::vector<std::string>& unmatched) {
  std::vector<bool> names(table.names().size());
  for (const std::string& glob : globs) {
    const std::vector<bool> matches = matching_names(table, glob);
    if (std::ranges::find(matches, true) == matches.end())
      unmatched.push_back(std::string(option).append(" ").append(glob));
    for (size_t name = 0; name < names.size(); ++name) names[name] = names[name] || matches[name];
  }
  return names;
}

// A sample also has the values of the calls around its innermost one.
bool has_label(const std::vector<profile::Label>& labels, const std::string& key, const std::string& glob) {
  const std::string of_outer_call = profile::outer_key(key, "");
  return std::ranges::any_of(labels, [&](const profile::Label& label) {
    return (label.key == key || label.key.starts_with(of_outer_call)) &&
           label_matches(key, glob, label.number ? std::to_string(*label.number) : label.text);
  });
}

// Short calls are counted by their values, although they meet no sample.
bool anything_has_label(const Profile& profile, const std::string& key, const std::string& glob) {
  const auto counts_it = [&](const profile::CallStats& stats) {
    const auto values = stats.by_label.find(key);
    return values != stats.by_label.end() && std::ranges::any_of(values->second, [&](const auto& value) {
             return label_matches(key, glob, value.first);
           });
  };
  return std::ranges::any_of(profile.calls, counts_it) ||
         std::ranges::any_of(profile.label_sets, [&](const auto& set) { return has_label(set, key, glob); });
}

void keep_labelled(Profile& profile, const std::string& key, const std::vector<std::string>& globs) {
  std::vector<bool> kept(profile.label_sets.size());
  for (size_t set = 0; set < kept.size(); ++set) {
    kept[set] = std::ranges::any_of(
        globs, [&](const std::string& glob) { return has_label(profile.label_sets[set], key, glob); });
  }
  std::erase_if(profile.samples, [&](const Sample& sample) { return !kept[sample.label_set]; });
}

void hide_names(Profile& profile, const FrameTable& table, const std::vector<bool>& hidden) {
  const FrameRemover remover(profile, table, [&](const Frame& frame) { return hidden[frame.name]; });
  const auto marker = static_cast<uint32_t>(profile.locations.size());
  profile.locations.emplace_back().lines = {{.function = static_cast<uint32_t>(profile.functions.size())}};
  profile.functions.emplace_back().name = "[hidden]";
  for (Sample& sample : profile.samples) {
    const bool had_frames = !sample.locations.empty();
    remover.remove_from(sample);
    if (had_frames && sample.locations.empty()) sample.locations = {marker};
  }
}

}  // namespace

std::vector<std::string> apply_filter(const Filter& filter, Profile& profile) {
  std::vector<std::string> unmatched;
  if (filter.focus.empty() && filter.hide.empty() && filter.labels.empty()) return unmatched;
  for (const auto& [key, globs] : filter.labels) {
    for (const std::string& glob : globs) {
      if (!anything_has_label(profile, key, glob))
        unmatched.push_back(std::string("--label ").append(key).append("=").append(glob));
    }
  }
  // The calls go first, so that the label `call` ranks those that are left.
  keep_labelled_calls(filter, profile);
  for (const auto& [key, globs] : filter.labels) keep_labelled(profile, key, globs);
  const FrameTable table(profile);
  if (!filter.focus.empty()) {
    const std::vector<bool> names = names_of_globs(table, filter.focus, "--focus", unmatched);
    const std::vector<bool> focused =
        locations_with(profile, table, [&](const Frame& frame) { return names[frame.name]; });
    std::erase_if(profile.samples, [&](const Sample& sample) { return !has_any(sample, focused); });
  }
  if (!filter.hide.empty())
    hide_names(profile, table, names_of_globs(table, filter.hide, "--hide", unmatched));
  drop_unused(profile);
  return unmatched;
}

void keep_own_code(Profile& profile, std::string_view asked_about) {
  using profile::Origin;
  const FrameTable table(profile);
  const std::vector<bool> own =
      locations_with(profile, table, [](const Frame& frame) { return frame.origin == Origin::Own; });
  const std::vector<bool> stays = asked_about.empty() || asked_about == "*"
                                      ? std::vector<bool>(table.names().size())
                                      : matching_names(table, asked_about);
  const FrameRemover remover(profile, table, [&](const Frame& frame) {
    return frame.origin == Origin::System && !stays[frame.name];
  });
  for (Sample& sample : profile.samples) {
    if (has_any(sample, own)) remover.remove_from(sample);
  }
}

}  // namespace nexus::report
