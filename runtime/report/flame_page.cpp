// viewer/data.js describes the data that is written here.
#include "report/flame_page.h"

#include <algorithm>

#include "base/strings.h"
#include "profile/frame_table.h"
#include "profile/label_names.h"
#include "profile/lightest_stacks.h"
#include "profile/memory_types.h"
#include "report/calls_json.h"
#include "report/escape.h"
#include "report/page_sources.h"
#include "report/page_times.h"
#include "report/page_waits.h"
#include "report/short_name.h"
#include "report/summary.h"
#include "report/viewer_files.h"

namespace nexus::report {
namespace {

using llvm::json::OStream;
using profile::Profile;
using profile::Sample;

std::vector<const Sample*> samples_by_stack(const Profile& profile) {
  std::vector<const Sample*> samples;
  samples.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) samples.push_back(&sample);
  std::sort(samples.begin(), samples.end(), [](const Sample* a, const Sample* b) {
    return std::lexicographical_compare(a->locations.rbegin(), a->locations.rend(), b->locations.rbegin(),
                                        b->locations.rend());
  });
  return samples;
}

// In sorted order most of a stack repeats the one before it, and is left out.
void write_samples(OStream& json, const std::vector<const Sample*>& samples,
                   const profile::FrameTable& table) {
  std::vector<uint32_t> previous;
  std::vector<uint32_t> stack;
  for (const Sample* sample : samples) {
    table.frames_of(*sample, stack);
    const auto own = std::mismatch(stack.begin(), stack.end(), previous.begin(), previous.end()).first;
    json.value(own - stack.begin());
    json.value(stack.end() - own);
    std::for_each(own, stack.end(), [&](uint32_t frame) { json.value(frame); });
    json.value(sample->label_set);
    for (const int64_t value : sample->values) json.value(value);
    previous.swap(stack);
  }
}

void write_frames(OStream& json, const profile::FrameTable& table) {
  for (const profile::Frame& frame : table.frames()) {
    json.value(frame.name);
    json.value(frame.file);
    json.value(frame.line);
    json.value((frame.inlined ? 1 : 0) + (frame.origin == profile::Origin::System ? 2 : 0) +
               (frame.origin == profile::Origin::Marker ? 4 : 0));
  }
}

void write_names(OStream& json, const profile::FrameTable& table) {
  json.attributeArray("names", [&] {
    for (const std::string& name : table.names()) json.value(base::printable(name));
  });
  json.attributeArray("shortNames", [&] {
    for (const std::string& name : table.names()) {
      const std::string shortened = short_name(name);
      json.value(shortened == name ? "" : shortened);
    }
  });
  json.attributeArray("files", [&] {
    for (const std::string& file : table.files()) json.value(base::printable(file));
  });
}

void write_labels(OStream& json, const std::vector<profile::Label>& labels) {
  json.array([&] {
    for (const profile::Label& label : labels) {
      std::string value = label.number ? std::to_string(*label.number) : label.text;
      if (!label.unit.empty()) value += " " + label.unit;
      json.value({base::printable(label.key), base::printable(value)});
    }
  });
}

void write_all_calls(OStream& json, const char* key, const std::vector<profile::CallStats>& calls) {
  json.attributeArray(key, [&] {
    for (const profile::CallStats& stats : calls) write_calls(json, stats, true);
  });
}

// The page offers the first `shown_types` of the sample types.
void write_profile(OStream& json, const Profile& profile, const profile::FrameTable& table,
                   size_t shown_types) {
  json.attribute("timeNs", profile.time_ns);
  if (profile.sampling) {
    json.attribute("rateHz", profile.sampling->rate_hz);
    json.attribute("lost", profile.sampling->lost);
  }
  json.attributeArray("types", [&] {
    for (const profile::ValueType& type : profile.sample_types)
      json.value(
          llvm::json::Object{{"type", base::printable(type.type)}, {"unit", base::printable(type.unit)}});
  });
  json.attributeArray("flaws", [&] {
    for (size_t type = 0; type < shown_types; ++type) {
      const std::string flaws = describe_flaws(profile, type);
      json.value(flaws.empty() ? "" : "Flaws: " + flaws);
    }
  });
  write_names(json, table);
  json.attributeArray("ownLabels", [&] {
    for (const std::string_view key : profile::kOwnLabels) json.value(llvm::StringRef(key));
  });
  json.attributeArray("labelSets", [&] {
    for (const std::vector<profile::Label>& labels : profile.label_sets) write_labels(json, labels);
  });
  json.attributeArray("frames", [&] { write_frames(json, table); });
  const std::vector<const Sample*> samples = samples_by_stack(profile);
  json.attributeArray("samples", [&] { write_samples(json, samples, table); });
  write_sample_times(json, profile, table, samples);
  write_page_waits(json, profile, table, samples);
}

// Whoever has recorded memory is looking for it.
size_t opening_type(const Profile& profile, bool is_chosen) {
  const std::optional<size_t> bytes = find_type(profile, "alloc_space");
  const bool shows_time = profile.sample_types[profile.default_type].unit == "nanoseconds";
  return !is_chosen && shows_time && bytes && total_of(profile, *bytes) != 0 ? *bytes : profile.default_type;
}

std::vector<profile::CallStats> calls_of_runs(const Comparison& comparison, size_t first, size_t end) {
  profile::CallsByFunction sums;
  for (size_t run = first; run < end; ++run) {
    for (const profile::CallStats& stats : comparison.calls[run]) sums.add(stats);
  }
  return std::move(sums).take();
}

// The slots come in this order in the page. Each is looked for in the template only, never in what was put in.
std::string fill_page(std::string_view title, WriteJson write_data) {
  const std::string title_text = xml_text(title);
  const std::string json = json_text([&](OStream& data) {
    data.object([&] {
      data.attribute("title", base::printable(title));
      write_data(data);
    });
  });
  const std::pair<std::string_view, std::string_view> slots[] = {{"@TITLE@", title_text},
                                                                 {"/*@STYLE@*/", kViewerStyle},
                                                                 {"@DATA@", json},
                                                                 {"/*@SCRIPT@*/", kViewerScript}};
  std::string_view rest = kViewerPage;
  std::string page;
  page.reserve(rest.size() + title_text.size() + kViewerStyle.size() + json.size() + kViewerScript.size());
  for (const auto& [slot, content] : slots) {
    const size_t at = rest.find(slot);
    page.append(rest.substr(0, at)).append(content);
    rest.remove_prefix(at + slot.size());
  }
  return page.append(rest);
}

// Makes the page of a profile, with its lightest stacks merged as far as is needed to stay within the size.
std::string within_size(const Profile& whole, absl::FunctionRef<std::string(const Profile&)> make_page) {
  constexpr size_t kLargestPage = 19'000'000;
  std::string page = make_page(whole);
  std::optional<Profile> merged;
  for (size_t frames = SIZE_MAX; page.size() > kLargestPage && frames > 4096;) {
    if (!merged) merged = whole;
    size_t now = 0;
    for (const Sample& sample : merged->samples) now += profile::size_in_frames(sample);
    frames = std::min(frames, now) * (kLargestPage / 5 * 4) / page.size();
    std::string().swap(page);
    profile::merge_lightest_stacks(*merged, frames);
    page = make_page(*merged);
  }
  return page;
}

std::string page_of(const Profile& profile, std::string_view title, const PageSource& source) {
  const profile::FrameTable table(profile);
  return fill_page(title, [&](OStream& json) {
    json.attribute("defaultType", opening_type(profile, source.is_type_chosen));
    write_profile(json, profile, table, profile.sample_types.size());
    write_all_calls(json, "calls", profile.calls);
    if (!source.is_included) return;
    json.attributeArray("sources", [&] {
      std::vector<std::string> paths = write_sources(json, profile, table, source.folder);
      if (source.quoted != nullptr) *source.quoted = std::move(paths);
    });
  });
}

std::string diff_page_of(const Profile& stacks, const Comparison& comparison, std::string_view title) {
  return fill_page(title, [&](OStream& json) {
    json.attribute("defaultType", stacks.default_type);
    write_profile(json, stacks, profile::FrameTable(stacks), Comparison::kVariance);
    write_all_calls(json, "calls", calls_of_runs(comparison, comparison.base_runs, comparison.calls.size()));
    json.attributeObject("diff", [&] {
      json.attribute("varianceUnit", comparison.variance_unit);
      json.attribute("movedWork", comparison.moved_work);
      json.attribute("baseRuns", comparison.base_runs);
      json.attribute("newRuns", comparison.new_runs());
      json.attribute("criticalU", critical_u(comparison.base_runs, comparison.new_runs()));
      write_all_calls(json, "baseCalls", calls_of_runs(comparison, 0, comparison.base_runs));
    });
  });
}

}  // namespace

std::string flame_page(const Profile& profile, std::string_view title, const PageSource& source) {
  return within_size(profile, [&](const Profile& shown) { return page_of(shown, title, source); });
}

std::string diff_page(const Comparison& comparison, std::string_view title) {
  return within_size(comparison.stacks,
                     [&](const Profile& shown) { return diff_page_of(shown, comparison, title); });
}

}  // namespace nexus::report
