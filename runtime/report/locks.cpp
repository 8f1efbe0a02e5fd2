#include "report/locks.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include "profile/frame_table.h"
#include "profile/holders.h"
#include "report/units.h"

namespace nexus::report {
namespace {

// Of the first holder's frames, the innermost of the user's own, or else the innermost.
std::string function_of_holder(const profile::FrameTable& table, const std::vector<uint32_t>& stack) {
  const profile::Frame* found = nullptr;
  bool is_holder = false;
  for (const uint32_t index : stack) {
    const profile::Frame& frame = table.frames()[index];
    if (table.names()[frame.name] == profile::kHeldBy && std::exchange(is_holder, true)) break;
    if (!is_holder || frame.origin == profile::Origin::Marker) continue;
    if (found == nullptr || frame.origin == profile::Origin::Own || found->origin != profile::Origin::Own)
      found = &frame;
  }
  return found != nullptr ? table.names()[found->name] : "";
}

// libc++ builds these on condition variables. viewer/locks.js has the same list.
bool takes_ownerless_lock(std::string_view function) {
  constexpr std::string_view kTypes[] = {"timed_mutex::", "recursive_timed_mutex::", "shared_timed_mutex::",
                                         "shared_mutex::", "__shared_mutex_base::"};
  constexpr std::string_view kLibrary = "std::__1::";
  const std::string_view member = function.substr(std::min(kLibrary.size(), function.size()));
  return function.starts_with(kLibrary) &&
         std::ranges::any_of(kTypes, [&](std::string_view type) { return member.starts_with(type); });
}

}  // namespace

std::string remark_on_ownerless_locks(const profile::Profile& profile) {
  if (std::ranges::none_of(profile.functions, takes_ownerless_lock, &profile::Function::name)) return "";
  const profile::FrameTable table(profile);
  int64_t waited = 0;
  std::vector<uint32_t> stack;
  for (const profile::Sample& sample : profile.samples) {
    if (!profile::is_blocked(profile.label_sets[sample.label_set])) continue;
    table.names_of(sample, stack);
    if (std::ranges::any_of(stack, [&](uint32_t name) { return takes_ownerless_lock(table.names()[name]); }))
      waited += std::abs(sample.values[profile.default_type]);
  }
  const int64_t whole = whole_of(profile).value();
  if (waited <= whole / 50) return "";
  return format_share(waited, whole) +
         " is waits for libc++'s timed or shared mutexes, whose holder locks=on cannot show; it can for "
         "std::mutex and pthread_rwlock_t\n";
}

std::vector<LockTotal> lock_totals(const profile::Profile& profile) {
  if (std::ranges::none_of(profile.label_sets, [](const auto& labels) {
        return find_label(labels, profile::kLockLabel) != nullptr;
      }))
    return {};
  const profile::FrameTable table(profile);
  std::map<std::string, LockTotal> locks;
  std::map<std::tuple<std::string, std::string, std::string>, int64_t> holders;
  std::vector<uint32_t> stack;
  for (const profile::Sample& sample : profile.samples) {
    const std::vector<profile::Label>& labels = profile.label_sets[sample.label_set];
    const profile::Label* name = find_label(labels, profile::kLockLabel);
    const int64_t value = sample.values[profile.default_type];
    if (name == nullptr || value == 0) continue;
    table.frames_of(sample, stack);
    LockTotal& lock = locks[name->text];
    lock.name = name->text;
    lock.waited += value;
    lock.whole.add(value, labels);
    lock.is_deadlocked |=
        !stack.empty() && table.names()[table.frames()[stack.back()].name] == profile::kDeadlock;
    if (const profile::Label* holder = find_label(labels, profile::kHolderLabel))
      holders[{name->text, holder->text, function_of_holder(table, stack)}] += value;
  }
  for (const auto& [key, waited] : holders) {
    const auto& [name, thread, function] = key;
    locks[name].holders.push_back({thread, function, waited});
  }
  std::vector<LockTotal> totals;
  for (auto& [name, lock] : locks) {
    std::ranges::sort(lock.holders, {}, [](const LockHolder& holder) {
      return std::pair(-std::abs(holder.waited), std::tie(holder.thread, holder.function));
    });
    totals.push_back(std::move(lock));
  }
  std::ranges::sort(totals, {}, [](const LockTotal& lock) {
    return std::pair(-std::abs(lock.waited), std::string_view(lock.name));
  });
  return totals;
}

}  // namespace nexus::report
