// viewer/data.js describes the data that is written here.
#include "report/flame_page.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <charconv>

#include "profile/frame_table.h"
#include "report/calls_json.h"
#include "report/json.h"
#include "report/short_name.h"
#include "report/viewer_files.h"

namespace nexus::report {
namespace {

using profile::Profile;
using profile::Sample;

class NumberList {
 public:
  NumberList& operator<<(std::integral auto number) {
    char digits[24] = {','};
    text_.append(digits, std::to_chars(digits + 1, std::end(digits), number).ptr);
    return *this;
  }
  std::string finish() && {
    text_.replace(0, 1, "[");
    text_ += ']';
    return std::move(text_);
  }

 private:
  std::string text_;
};

// In sorted order most of a stack repeats the one before it, and is left out.
std::string samples_json(const Profile& profile, const profile::FrameTable& table) {
  std::vector<const Sample*> samples;
  samples.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) samples.push_back(&sample);
  std::sort(samples.begin(), samples.end(), [](const Sample* a, const Sample* b) {
    return std::lexicographical_compare(a->locations.rbegin(), a->locations.rend(), b->locations.rbegin(),
                                        b->locations.rend());
  });
  NumberList list;
  std::vector<uint32_t> previous;
  std::vector<uint32_t> stack;
  for (const Sample* sample : samples) {
    table.frames_of(*sample, stack);
    const auto own = std::mismatch(stack.begin(), stack.end(), previous.begin(), previous.end()).first;
    list << own - stack.begin() << stack.end() - own;
    std::for_each(own, stack.end(), [&](uint32_t frame) { list << frame; });
    list << sample->label_set;
    for (const int64_t value : sample->values) list << value;
    previous.swap(stack);
  }
  return std::move(list).finish();
}

std::string frames_json(const profile::FrameTable& table) {
  NumberList list;
  for (const profile::Frame& frame : table.frames())
    list << frame.name << frame.file << frame.line << (frame.inlined ? 1 : 0) + (2 * static_cast<int>(frame.origin));
  return std::move(list).finish();
}

std::string short_name_json(const std::string& name) {
  const std::string shortened = short_name(name);
  return json_string(shortened == name ? "" : shortened);
}

std::string labels_json(const std::vector<profile::Label>& labels) {
  return json_array(labels, [](const profile::Label& label) {
    std::string value = label.number ? std::to_string(*label.number) : label.text;
    if (!label.unit.empty()) value += " " + label.unit;
    return '[' + json_string(label.key) + ',' + json_string(value) + ']';
  });
}

std::string all_calls_json(const std::vector<profile::CallStats>& calls) {
  return json_array(calls, [](const profile::CallStats& stats) { return calls_json(stats, true); });
}

JsonObject page_data(const Profile& profile, std::string_view title) {
  const profile::FrameTable table(profile);
  const auto type_json = [](const profile::ValueType& type) {
    return JsonObject().text("type", type.type).text("unit", type.unit).finish();
  };
  JsonObject data;
  data.text("title", title).number("timeNs", profile.time_ns).number("defaultType", profile.default_type);
  if (profile.sampling)
    data.number("rateHz", profile.sampling->rate_hz).number("lost", profile.sampling->lost);
  data.json("types", json_array(profile.sample_types, type_json))
      .json("names", json_array(table.names(), json_string))
      .json("shortNames", json_array(table.names(), short_name_json))
      .json("files", json_array(table.files(), json_string))
      .json("labelSets", json_array(profile.label_sets, labels_json))
      .json("frames", frames_json(table))
      .json("samples", samples_json(profile, table));
  return data;
}

// The slots come in this order in the page. Each is looked for in the template only, never in what was put in.
std::string fill_page(std::string_view title, const JsonObject& data) {
  const std::string title_text = xml_text(title);
  const std::string json = data.finish();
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

}  // namespace

std::string flame_page(const Profile& profile, std::string_view title) {
  return fill_page(title, page_data(profile, title).json("calls", all_calls_json(profile.calls)));
}

std::string diff_page(const Comparison& comparison, std::string_view title) {
  JsonObject diff;
  diff.json("varianceUnit", absl::StrFormat("%.17g", comparison.variance_unit));
  diff.json("baseCalls", all_calls_json(comparison.base_calls));
  JsonObject data = page_data(comparison.stacks, title);
  return fill_page(title,
                   data.json("calls", all_calls_json(comparison.new_calls)).json("diff", diff.finish()));
}

}  // namespace nexus::report
