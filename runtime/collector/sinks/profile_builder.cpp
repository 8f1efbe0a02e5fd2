#include "collector/sinks/profile_builder.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "profile/holders.h"
#include "profile/origin.h"
#include "profile/wall_time.h"

namespace nexus::collector {
namespace {

constexpr const char* kRootNames[] = {"",       "[truncated]", "[incomplete]", "[unsampled]",
                                      "[lost]", "[loading]",   "[kernel]",     "[unsampled]"};
constexpr const char* kWaitingForCpu = "[waiting for a CPU]";
constexpr const char* kStopped = "[stopped]";
constexpr const char* kRelationNames[] = {"inside", "carried", "other"};

profile::Label text_label(std::string key, std::string text) {
  return {std::move(key), std::move(text), std::nullopt, {}};
}

// An operator new that is linked statically or replaced is seen as it calls malloc.
bool is_operator_new(std::string_view name) { return name.starts_with("operator new"); }

// The stack of a call's start or end is taken where the plugin's thunk calls the runtime. The time is not the thunk's.
bool is_runtime_thunk(std::string_view name) { return name.starts_with("nexus_") && name.ends_with("_cold"); }

// These only pass a call on to libc.
bool is_hook_on_wait(std::string_view name) {
  return name.starts_with("nexus::probe::hooked_wait") || name.starts_with("nexus::probe::hooked_syscall") ||
         name.starts_with("nexus::probe::leave_gate") || name.starts_with("nexus::probe::enter_gate");
}

}  // namespace

ProfileBuilder::ProfileBuilder(const Binary* main_binary, Symbolizer& symbolizer, PerfMap& perf_map)
    : symbolizer_(symbolizer), perf_map_(perf_map) {
  if (main_binary != nullptr) mapping_index(*main_binary);
}

void ProfileBuilder::set_layout(const Layout& layout) {
  // A wall-clock function may join a file that has only had running time so far.
  if (layout.has_states && !std::exchange(has_states_, true)) profile::label_as_running(profile_);
  // A function that records memory may join it too.
  if (layout.first_level < layout.sample_types.size()) {
    for (profile::Sample& sample : profile_.samples) {
      sample.values.resize(std::min(sample.values.size(), layout.first_level));
      sample.values.resize(layout.sample_types.size());
    }
    slow_calls_.drop_types_from(layout.first_level);
  }
  profile_.sample_types = layout.sample_types;
  profile_.default_type = layout.default_type;
  profile_.period_type = layout.sample_types[layout.default_type];
  profile_.period = layout.period;
}

bool ProfileBuilder::update_names() {
  const std::scoped_lock lock(symbolizer_);
  return take_new_names();
}

bool ProfileBuilder::take_new_names() {
  symbolizer_.refresh();
  if (std::exchange(revision_, symbolizer_.revision()) == revision_) return false;
  for (const auto& [frame, index] : locations_) {
    profile::Location& location = profile_.locations[index];
    if (frame.binary != nullptr && location.address == frame.address + frame.binary->first_bias)
      location.lines = lines_at(frame);
  }
  if (with_slow_calls_) with_slow_calls_ = slow_calls_.label(profile_);
  return true;
}

// A function may get a namesake long after its first samples.
void ProfileBuilder::name_namesakes(const FunctionNames& names) {
  for (const auto& [key, index] : label_sets_) {
    if (const auto name = names.find(std::get<const Function*>(key)); name != names.end())
      profile_.label_sets[index].front().text = name->second;
  }
}

const profile::Profile& ProfileBuilder::apply(Delta& delta) {
  perf_map_.refresh();
  const std::scoped_lock lock(symbolizer_);
  take_new_names();
  // Generated code may get its name late, or give way to other code, which then needs a location of its own.
  std::erase_if(generated_, [&](uint32_t index) {
    profile::Location& location = profile_.locations[index];
    const Frame frame{nullptr, location.address};
    const std::vector<profile::Line> lines = lines_at(frame);
    if (location.lines.empty()) location.lines = lines;
    return !lines.empty() && lines != location.lines && locations_.erase(frame) != 0;
  });
  set_layout(delta.layout);
  add_new_locations(delta);
  for (const auto& [key, values] : delta.new_samples) add(key, values);
  for (const auto& [key, values] : delta.withdrawn_samples) withdraw(key, values);
  name_namesakes(delta.namesakes);
  profile_.calls = std::move(delta.calls);
  profile_.sampling = {delta.remarks.rate_hz, delta.lost};
  profile_.time_ns = delta.start_ns;
  profile_.duration_ns = delta.duration_ns;
  slow_calls_.forget_others(profile_.calls, delta.open_calls);
  with_slow_calls_ = slow_calls_.label(profile_);
  return profile();
}

// In the order of their addresses, lookups stay within the CPU's caches.
void ProfileBuilder::add_new_locations(const Delta& delta) {
  absl::flat_hash_set<Frame> unknown;
  const auto add_frames = [&](const Stack& stack) {
    for (const Frame& frame : stack.frames) {
      if (!locations_.contains(frame)) unknown.insert(frame);
    }
  };
  for (const auto* samples : {&delta.new_samples, &delta.withdrawn_samples}) {
    for (const auto& [key, values] : *samples) {
      add_frames(*key.stack);
      for (const Holder& holder : key.contention.chain) add_frames(holder.stack);
    }
  }
  std::vector<Frame> frames(unknown.begin(), unknown.end());
  std::ranges::sort(frames, {}, [](const Frame& frame) {
    return std::pair(reinterpret_cast<uintptr_t>(frame.binary), frame.address);
  });
  locations_.reserve(locations_.size() + frames.size());
  for (const Frame& frame : frames) add_location(frame);
}

// The leaf comes first, which is the last holder's.
std::vector<uint32_t> ProfileBuilder::locations_of_holders(const Contention& contention) {
  std::vector<uint32_t> locations;
  const auto add_marker = [&](std::string_view name) {
    locations.push_back(location_of(symbolizer_.named(std::string(name))));
  };
  if (contention.is_deadlock) add_marker(profile::kDeadlock);
  for (auto holder = contention.chain.rbegin(); holder != contention.chain.rend(); ++holder) {
    const Stack& stack = holder->stack;
    if (holder->waits_for_cpu) add_marker(kWaitingForCpu);
    if (stack.is_stopped && !holder->waits_for_cpu) add_marker(kStopped);
    for (const Frame& frame : stack.frames) locations.push_back(locations_.at(frame));
    if (stack.root != Stack::Root::None && !(holder->waits_for_cpu && stack.frames.empty()))
      add_marker(kRootNames[static_cast<size_t>(stack.root)]);
    add_marker(profile::kHeldBy);
  }
  return locations;
}

profile::Sample& ProfileBuilder::sample_of(const SampleKey& key) {
  const Stack::Root root = key.stack->root;
  std::vector<uint32_t> locations;
  locations.reserve(key.stack->frames.size());
  const bool waits_for_cpu = key.activity == Activity::WaitingForCpu;
  for (const Frame& frame : key.stack->frames) locations.push_back(locations_.at(frame));
  drop_leaves(locations, key.is_allocation ? is_operator_new : is_runtime_thunk);
  if (waits_for_cpu || key.stack->is_stopped)
    locations.insert(locations.begin(),
                     location_of(symbolizer_.named(waits_for_cpu ? kWaitingForCpu : kStopped)));
  if (key.activity == Activity::Suspended)
    locations.insert(locations.begin(), location_of(symbolizer_.named("[suspended]")));
  const auto add_marker = [&] {
    locations.push_back(location_of(symbolizer_.named(kRootNames[static_cast<size_t>(root)])));
  };
  // Time without a stack is still the annotated function's, so its marker goes below that.
  const bool has_stack = root < Stack::Root::Unsampled;
  if (root == Stack::Root::UnsampledKernel) locations.push_back(location_of(symbolizer_.named("[kernel]")));
  if (!has_stack && !waits_for_cpu) add_marker();

  // The annotated function is somewhere in the part that a stack lacks. A whole stack gets no frame added.
  if (key.function != nullptr && key.relation == wire::Relation::Inside && root != Stack::Root::None) {
    const Function& function = *key.function;
    const profile::Function*& annotated = annotated_[&function];
    if (annotated == nullptr) annotated = symbolizer_.named(function.name, function.symbol);
    if (!shows(locations, annotated->name)) locations.push_back(location_of(annotated));
  }
  if (has_stack && root != Stack::Root::None) add_marker();
  const std::vector<uint32_t> holders = locations_of_holders(key.contention);
  locations.insert(locations.begin(), holders.begin(), holders.end());

  return samples_.find_or_add(
      {std::move(locations), std::vector<int64_t>(profile_.sample_types.size()), label_set_of(key)});
}

void ProfileBuilder::withdraw(const SampleKey& key, const Values& values) {
  profile::Sample& sample = sample_of(key);
  slow_calls_.withdraw(key.call, static_cast<size_t>(&sample - profile_.samples.data()), values);
  subtract_values(sample.values, values);
}

void ProfileBuilder::add(const SampleKey& key, const Values& values) {
  profile::Sample& sample = sample_of(key);
  if (key.call != 0)
    slow_calls_.add(key.call, static_cast<size_t>(&sample - profile_.samples.data()), values);
  std::vector<int64_t>& sums = sample.values;
  // Damaged memory can give any value, and a profile's sums must not overflow.
  constexpr uint64_t kLargest = uint64_t{1} << 58;
  for (size_t type = 0; type < values.size(); ++type)
    sums[type] = static_cast<int64_t>(
        std::min(static_cast<uint64_t>(sums[type]) + std::min(values[type], kLargest), kLargest));
}

std::string_view ProfileBuilder::function_at(uint32_t location) const {
  const std::vector<profile::Line>& lines = profile_.locations[location].lines;
  return lines.empty() ? std::string_view() : profile_.functions[lines.back().function].name;
}

void ProfileBuilder::drop_leaves(std::vector<uint32_t>& locations,
                                 bool (*is_unwanted)(std::string_view)) const {
  while (locations.size() > 1 && is_unwanted(function_at(locations[0]))) locations.erase(locations.begin());
  std::erase_if(locations, [this](uint32_t location) { return is_hook_on_wait(function_at(location)); });
}

bool ProfileBuilder::shows(const std::vector<uint32_t>& locations, const std::string& name) const {
  return std::any_of(locations.rbegin(), locations.rend(), [&](uint32_t location) {
    return std::ranges::any_of(profile_.locations[location].lines, [&](const profile::Line& line) {
      return profile_.functions[line.function].name == name;
    });
  });
}

void ProfileBuilder::add_location(const Frame& frame) {
  const auto next = static_cast<uint32_t>(profile_.locations.size());
  profile::Location location{std::nullopt, frame.address, lines_at(frame)};
  uint32_t index = next;
  if (frame.binary != nullptr) {
    location.mapping = mapping_index(*frame.binary);
    location.address += frame.binary->first_bias;
    // A server meets new instructions of the system's code for hours, and no report tells them apart.
    if (!location.lines.empty() && profile::is_system_binary(frame.binary->path))
      index = system_locations_.try_emplace(std::pair(frame.binary, location.lines), next).first->second;
  } else {
    generated_.push_back(index);
  }
  locations_.emplace(frame, index);
  if (index == next) profile_.locations.push_back(std::move(location));
}

uint32_t ProfileBuilder::location_of(const profile::Function* function) {
  const auto [entry, is_new] = made_up_locations_.try_emplace(function, profile_.locations.size());
  if (is_new) profile_.locations.push_back({std::nullopt, 0, {{function_index(function), 0}}});
  return entry->second;
}

std::vector<profile::Line> ProfileBuilder::lines_at(const Frame& frame) {
  if (frame.binary == nullptr) {
    const std::string name(perf_map_.find(frame.address));
    if (name.empty()) return {};
    return {{function_index(symbolizer_.named(name)), 0}};
  }
  const std::vector<SourceLine>& found = symbolizer_.lines_at(frame);
  std::vector<profile::Line> lines;
  lines.reserve(found.size());
  for (const SourceLine& line : found) lines.push_back({function_index(line.function), line.number});
  return lines;
}

uint32_t ProfileBuilder::function_index(const profile::Function* function) {
  const auto [entry, is_new] = functions_.try_emplace(function, profile_.functions.size());
  if (is_new) profile_.functions.push_back(*function);
  return entry->second;
}

uint32_t ProfileBuilder::mapping_index(const Binary& binary) {
  const auto [entry, is_new] = mappings_.try_emplace(&binary, profile_.mappings.size());
  if (!is_new) return entry->second;
  profile::Mapping mapping{UINT64_MAX, 0, 0, binary.path, binary.build_id};
  for (const Elf64_Phdr& segment : binary.segments) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    const uint64_t start = binary.first_bias + segment.p_vaddr;
    if (start < mapping.start) {
      mapping.start = start & ~uint64_t{4095};
      mapping.offset = segment.p_offset & ~uint64_t{4095};
    }
    mapping.limit = std::max(mapping.limit, (start + segment.p_memsz + 4095) & ~uint64_t{4095});
  }
  profile_.mappings.push_back(std::move(mapping));
  return entry->second;
}

uint32_t ProfileBuilder::label_set_of(const SampleKey& key) {
  const bool is_blocked = key.activity != Activity::Running;
  const Contention& contention = key.contention;
  const auto [entry, is_new] =
      label_sets_.try_emplace(std::tuple(key.function, key.relation, is_blocked, key.tid, key.thread,
                                         contention.lock, contention.holder),
                              profile_.label_sets.size());
  if (!is_new) return entry->second;
  std::vector<profile::Label>& labels = profile_.label_sets.emplace_back();
  if (key.function != nullptr) {
    labels.push_back(text_label("function", key.function->name));
    labels.push_back(text_label("scope", kRelationNames[static_cast<size_t>(key.relation)]));
  }
  if (!key.thread.empty()) labels.push_back(text_label("thread", key.thread));
  if (key.tid != 0) labels.push_back({"tid", {}, key.tid, {}});
  if (has_states_) labels.push_back(text_label("state", is_blocked ? "blocked" : "running"));
  if (!contention.lock.empty())
    labels.push_back(text_label(std::string(profile::kLockLabel), contention.lock));
  if (!contention.holder.empty())
    labels.push_back(text_label(std::string(profile::kHolderLabel), contention.holder));
  return entry->second;
}

}  // namespace nexus::collector
