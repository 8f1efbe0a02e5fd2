#include "profile/folded_writer.h"

#include <map>

#include "profile/folded_syntax.h"
#include "profile/fractions.h"
#include "profile/frame_table.h"
#include "profile/memory_types.h"

namespace nexus::profile {
namespace {

// Where counts have fractions, all get a point, and none has the three decimals that could be thousands.
std::string count_text(int64_t count, std::string_view unit) {
  std::string text = exact_text(count, unit);
  if (unit != kMillionths) return text;
  const size_t point = text.find('.');
  return text + (point == std::string::npos ? ".0" : text.size() == point + 4 ? "0" : "");
}

// Without perf events a sample of running time lasts a tick and one of a wait a period, so their counts do not add up.
bool counts_periods(const Profile& profile) {
  const ValueType wall{"wall", "nanoseconds"};
  return profile.sample_types[profile.default_type] == wall && profile.period_type == wall &&
         profile.period > 0;
}

int64_t periods_in(int64_t ns, int64_t period) { return (ns / period) + (ns % period > period / 2 ? 1 : 0); }

}  // namespace

std::string to_folded(const Profile& profile) {
  const FrameTable table(profile);
  std::vector<std::string> names;
  names.reserve(table.names().size());
  for (const std::string& name : table.names()) names.push_back(to_folded_name(name));

  const bool in_periods = counts_periods(profile);
  const size_t type =
      in_periods ? profile.default_type : count_type_of_default(profile).value_or(profile.default_type);
  std::map<std::string, int64_t> lines;
  std::vector<uint32_t> stack;
  for (const Sample& sample : profile.samples) {
    if (sample.values[type] == 0) continue;
    table.names_of(sample, stack);
    std::string line = stack.empty() ? "[no stack];" : "";
    for (const uint32_t name : stack) line.append(names[name]).push_back(';');
    line.pop_back();
    lines[unlike_prose(std::move(line))] += sample.values[type];
  }

  const std::string& unit = profile.sample_types[type].unit;
  std::string text;
  for (const auto& [line, sum] : lines) {
    const int64_t count = in_periods ? periods_in(sum, profile.period) : sum;
    // No reader of this format takes a negative count.
    if (count > 0) text.append(line).append(" ").append(count_text(count, unit)).append("\n");
  }
  return text;
}

}  // namespace nexus::profile
