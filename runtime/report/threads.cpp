#include "report/threads.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>

#include "base/strings.h"
#include "profile/memory_types.h"
#include "profile/thread_state.h"
#include "report/short_name.h"
#include "report/table.h"
#include "report/units.h"

namespace nexus::report {
namespace {

struct ThreadSum {
  ThreadTotal row;
  std::set<int64_t> tids;
  // Both are by the index of a name.
  std::map<uint32_t, int64_t> by_function;
  std::map<uint32_t, int64_t> running_by_function;
};

int64_t& part_for(ThreadTotal& row, profile::ThreadState state) {
  if (state == profile::ThreadState::Running) return row.running;
  return state == profile::ThreadState::WaitingForCpu ? row.waiting_for_cpu : row.blocked;
}

ThreadTotal finish_thread(const std::string& name, ThreadSum sum, const profile::FrameTable& table) {
  sum.row.name = name;
  const bool is_no_thread = name == profile::kSuspended || name == "[unknown]";
  sum.row.count = is_no_thread ? 0 : std::max<size_t>(sum.tids.size(), 1);
  // A pool's thread is known by its work and not by its idle loop, but one that hardly runs is known by its wait.
  const bool works =
      !sum.running_by_function.empty() && std::abs(sum.row.running) >= std::abs(sum.row.blocked) / 10;
  const std::map<uint32_t, int64_t>& functions = works ? sum.running_by_function : sum.by_function;
  const auto hottest = std::ranges::min_element(functions, {}, [&](const auto& entry) {
    return std::pair(-std::abs(entry.second), std::string_view(table.names()[entry.first]));
  });
  if (hottest != functions.end()) sum.row.function = table.names()[hottest->first];
  return std::move(sum.row);
}

std::string shown_function(const ThreadTotal& row, const TopOptions& options) {
  return options.full_names ? base::printable(row.function) : short_name(row.function);
}

// Takes out the rows that are no thread's, and returns a line for each. A file that names no thread keeps its one row.
std::string take_other_rows(std::vector<ThreadTotal>& rows, const std::string& unit,
                            const TopOptions& options) {
  const auto is_no_thread = [](const ThreadTotal& row) { return row.count == 0; };
  if (std::ranges::all_of(rows, is_no_thread)) return "";
  std::string lines;
  for (const ThreadTotal& row : rows) {
    if (!is_no_thread(row)) continue;
    lines += format_value(row.total, unit);
    lines += row.name == profile::kSuspended ? " in suspended coroutines, on no thread"
                                             : " on threads that were not identified";
    if (!row.function.empty()) lines += "; the largest part in " + shown_function(row, options);
    lines += '\n';
  }
  std::erase_if(rows, is_no_thread);
  return lines.empty() ? "" : "\n" + lines;
}

}  // namespace

std::string thread_name_in(const std::vector<profile::Label>& labels) {
  if (const profile::Label* name = find_label(labels, "thread"))
    return name->number ? std::to_string(*name->number) : name->text;
  const profile::Label* tid = find_label(labels, "tid");
  return tid != nullptr && tid->number ? "thread " + std::to_string(*tid->number) : "[unknown]";
}

KnownStates known_states(const profile::Profile& profile) {
  if (profile::is_memory_or_work(profile.sample_types[profile.default_type])) return KnownStates::None;
  if (std::ranges::any_of(profile.label_sets,
                          [](const auto& labels) { return find_label(labels, "state") != nullptr; }))
    return KnownStates::All;
  return profile::find_type(profile, "cpu") ? KnownStates::Running : KnownStates::None;
}

std::vector<ThreadTotal> thread_totals(const profile::Profile& profile) {
  const profile::FrameTable table(profile);
  std::map<std::string, ThreadSum> sums;
  std::vector<uint32_t> stack;
  for (const profile::Sample& sample : profile.samples) {
    const int64_t value = sample.values[profile.default_type];
    if (value == 0) continue;
    const std::vector<profile::Label>& labels = profile.label_sets[sample.label_set];
    table.frames_of(sample, stack);
    const profile::ThreadState state = state_of(table, stack, labels);
    ThreadSum& sum = sums[state == profile::ThreadState::Suspended ? std::string(profile::kSuspended)
                                                                   : thread_name_in(labels)];
    sum.row.total += value;
    part_for(sum.row, state) += value;
    if (const profile::Label* tid = find_label(labels, "tid")) sum.tids.insert(tid->number.value_or(0));
    const profile::Frame* frame = innermost_own_frame(table, own_frames(table, stack));
    if (frame == nullptr) continue;
    sum.by_function[frame->name] += value;
    if (state == profile::ThreadState::Running) sum.running_by_function[frame->name] += value;
  }
  std::vector<ThreadTotal> rows;
  rows.reserve(sums.size());
  for (auto& [name, sum] : sums) rows.push_back(finish_thread(name, std::move(sum), table));
  std::ranges::sort(rows, {}, [](const ThreadTotal& row) {
    return std::tuple(-std::abs(row.running), -std::abs(row.total), std::string_view(row.name));
  });
  return rows;
}

std::string threads_table(const profile::Profile& profile, const TopOptions& options) {
  std::vector<ThreadTotal> rows = thread_totals(profile);
  if (rows.empty()) return "";
  const KnownStates known = known_states(profile);
  const std::string& unit = profile.sample_types[profile.default_type].unit;
  const std::string other_rows = take_other_rows(rows, unit, options);
  const auto wait_cell = [&](int64_t value) {
    return known == KnownStates::All ? format_value(value, unit) : "-";
  };
  Table table = {{"count", "running", "waiting for a CPU", "blocked", "thread", "hottest function"}};
  const size_t shown = options.rows == 0 ? rows.size() : std::min(rows.size(), options.rows);
  for (const ThreadTotal& row : std::span(rows).first(shown)) {
    table.push_back({row.count == 0 ? "-" : format_count(row.count), format_value(row.running, unit),
                     wait_cell(row.waiting_for_cpu), wait_cell(row.blocked), base::printable(row.name),
                     shown_function(row, options)});
  }
  if (known == KnownStates::None) {
    for (std::vector<std::string>& cells : table) cells.erase(cells.begin() + 2, cells.begin() + 4);
    table[0][1] = "total";
  }
  std::string text = "\n" + to_plain_text(table, options.colour, 2);
  if (shown != rows.size()) text += "… and " + format_count(rows.size() - shown) + " more\n";
  text += other_rows;
  if (known == KnownStates::Running)
    text += "\nThis profile has CPU time only; clock=wall records the waits too.\n";
  return text;
}

}  // namespace nexus::report
