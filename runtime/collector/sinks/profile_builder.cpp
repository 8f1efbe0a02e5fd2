#include "collector/sinks/profile_builder.h"

#include <numeric>

#include "base/text.h"
#include "profile/holders.h"
#include "profile/memory_types.h"
#include "profile/origin.h"

namespace nexus::collector {
namespace {

enum class Role : uint8_t {
  Code,
  Marker,
  OtherThread,  // the frames below it are another thread's
  Annotated,    // it is shown only if no other frame of its thread has that function
  OperatorNew,  // one that is linked statically or replaced is seen as it calls malloc
  Thunk,        // the stack of a call's start or end is taken where the plugin's thunk calls the runtime
  Hook,         // it only passes a wait on to libc
};

constexpr std::string_view kHooksOnWaits[] = {"nexus::probe::(anonymous namespace)::hooked_wait",
                                              "nexus::probe::(anonymous namespace)::hooked_wake",
                                              "nexus::probe::(anonymous namespace)::hooked_syscall",
                                              "nexus::probe::enter_gate", "nexus::probe::leave_gate"};

Role role_of(const NamedFrame& frame, std::string_view name) {
  if (frame.is_annotated) return Role::Annotated;
  if (frame.code == Frame{}) return profile::leads_to_other_thread(name) ? Role::OtherThread : Role::Marker;
  if (name.starts_with("operator new")) return Role::OperatorNew;
  if (name.starts_with("nexus_") && name.ends_with("_cold")) return Role::Thunk;
  const bool is_hook =
      std::ranges::any_of(kHooksOnWaits, [&](std::string_view hook) { return name.starts_with(hook); });
  return is_hook ? Role::Hook : Role::Code;
}

}  // namespace

ProfileBuilder::ProfileBuilder(const Binary* main_binary, Symbolizer& symbolizer, bool keeps_addresses)
    : symbolizer_(symbolizer), keeps_addresses_(keeps_addresses) {
  if (main_binary != nullptr) mapping_index(*main_binary);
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
    if (location.address == frame.address + frame.binary->first_bias) location.lines = lines_at(frame);
  }
  return true;
}

profile::Profile& ProfileBuilder::build(Snapshot snapshot) {
  snapshot.header.mappings = std::move(profile_.mappings);
  snapshot.header.functions = std::move(profile_.functions);
  snapshot.header.locations = std::move(profile_.locations);
  profile_ = std::move(snapshot.header);
  SumTable& table = snapshot.sums;
  const std::vector<uint32_t> locations = locate(table.frames);
  std::vector<Role> roles(locations.size());
  for (size_t frame = 0; frame < locations.size(); ++frame)
    roles[frame] = role_of(table.frames[frame], function_at(locations[frame]));
  absl::flat_hash_map<Labels, uint32_t> known_labels{{Labels(), 0}};
  std::vector<uint32_t> label_sets;
  for (const Labels& labels : table.label_sets) {
    const auto [entry, is_new] = known_labels.try_emplace(labels, profile_.label_sets.size());
    if (is_new) profile_.label_sets.push_back(labels);
    label_sets.push_back(entry->second);
  }

  const std::optional<size_t> objects = profile::find_type(profile_, "alloc_objects");
  const bool has_work = profile::find_type(profile_, profile::kWork).has_value();
  profile::UncountedLabels uncounted(profile_.label_sets);
  profile::SampleSums sums;
  for (profile::Sample& row : table.rows) {
    std::vector<uint32_t>& stack = row.locations;
    const auto own = std::find_if(stack.rbegin(), stack.rend(), [&](uint32_t frame) {
                       return roles[frame] == Role::OtherThread;
                     }).base();
    const auto stands_in =
        std::find_if(own, stack.end(), [&](uint32_t frame) { return roles[frame] == Role::Annotated; });
    if (stands_in != stack.end() && std::any_of(own, stands_in, [&](uint32_t frame) {
          return shows(locations[frame], function_at(locations[*stands_in]));
        }))
      stack.erase(stands_in);
    const Role unwanted = objects && row.values[*objects] != 0 ? Role::OperatorNew : Role::Thunk;
    auto leaf = std::ranges::find_if(stack, [&](uint32_t frame) { return roles[frame] != Role::Marker; });
    while (stack.end() - leaf > 1 && roles[*leaf] == unwanted) leaf = stack.erase(leaf);
    std::erase_if(stack, [&](uint32_t frame) { return roles[frame] == Role::Hook; });
    row.label_set = label_sets[row.label_set];
    const bool has_run = has_work && row.values[kTime] != 0 && !stack.empty() &&
                         !profile::is_blocked(profile_.label_sets[row.label_set]);
    if (const std::string_view name = has_run ? name_if_uncounted(table.frames[stack[0]]) : ""; !name.empty())
      uncounted.add(row, name);
    for (uint32_t& frame : stack) frame = locations[frame];
    sums.add(std::exchange(row, {}));
  }
  profile_.samples = std::move(sums).take();
  return profile_;
}

std::string_view ProfileBuilder::name_if_uncounted(const NamedFrame& leaf) {
  if (leaf.code.binary != nullptr)
    return counted_.holds(leaf.code) ? "" : base::file_name(leaf.code.binary->path);
  return leaf.code.address != 0 || leaf.name.empty() ? std::string_view("[generated]") : leaf.name;
}

// In the order of their addresses, lookups stay within the CPU's caches.
std::vector<uint32_t> ProfileBuilder::locate(const std::vector<NamedFrame>& frames) {
  const std::scoped_lock lock(symbolizer_);
  take_new_names();
  std::vector<uint32_t> order(frames.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t index) {
    return std::pair(reinterpret_cast<uintptr_t>(frames[index].code.binary), frames[index].code.address);
  });
  std::vector<uint32_t> locations(frames.size());
  for (const uint32_t index : order)
    locations[index] =
        frames[index].code.binary != nullptr ? locate(frames[index].code) : locate(frames[index]);
  return locations;
}

uint32_t ProfileBuilder::locate(const Frame& code) {
  const auto next = static_cast<uint32_t>(profile_.locations.size());
  const auto [entry, is_new] = locations_.try_emplace(code, next);
  if (!is_new) return entry->second;
  profile::Location location{mapping_index(*code.binary), code.address + code.binary->first_bias,
                             lines_at(code)};
  // A server meets new instructions of the system's code for hours, and no report tells them apart.
  if (!keeps_addresses_ && !location.lines.empty() && profile::is_system_binary(code.binary->path))
    entry->second = system_locations_.try_emplace(std::pair(code.binary, location.lines), next).first->second;
  if (entry->second == next) profile_.locations.push_back(std::move(location));
  return entry->second;
}

uint32_t ProfileBuilder::locate(const NamedFrame& frame) {
  const profile::Function* function =
      frame.name.empty() ? nullptr : symbolizer_.named(frame.name, frame.symbol);
  const auto [entry, is_new] =
      named_locations_.try_emplace({frame.code.address, function}, profile_.locations.size());
  if (!is_new) return entry->second;
  profile_.locations.push_back({std::nullopt, frame.code.address, {}});
  if (function != nullptr) profile_.locations.back().lines = {{function_index(function), 0}};
  return entry->second;
}

std::string_view ProfileBuilder::function_at(uint32_t location) const {
  const std::vector<profile::Line>& lines = profile_.locations[location].lines;
  return lines.empty() ? std::string_view() : profile_.functions[lines.back().function].name;
}

bool ProfileBuilder::shows(uint32_t location, std::string_view name) const {
  return std::ranges::any_of(profile_.locations[location].lines, [&](const profile::Line& line) {
    return profile_.functions[line.function].name == name;
  });
}

std::vector<profile::Line> ProfileBuilder::lines_at(const Frame& frame) {
  std::vector<profile::Line> lines;
  for (const SourceLine& line : symbolizer_.lines_at(frame))
    lines.push_back({function_index(line.function), line.number});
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

}  // namespace nexus::collector
