#include "report/wait_table.h"

#include <numeric>

#include "report/table.h"
#include "report/units.h"
#include "report/waits.h"

namespace nexus::report {
namespace {

int64_t sum_of_waits(std::span<const WaitTotal> totals, int64_t WaitTotal::* part) {
  return std::accumulate(totals.begin(), totals.end(), int64_t{0},
                         [&](int64_t sum, const WaitTotal& total) { return sum + (total.*part); });
}

std::string longest_cause(const WaitTotal& total, const TopOptions& options) {
  if (total.causes.empty()) return "";
  const auto& [cause, waited] = total.causes[0];
  return describe(total.wait.kind, cause, options.full_names) + " (" +
         format_share(waited, total.whole.value()) + ")";
}

// The last waits are left out while each is under a thousandth of the profile.
size_t count_notable(std::span<const WaitTotal> totals, int64_t whole) {
  size_t count = totals.size();
  while (count > 1 && totals[count - 1].waited < whole / 1000 && !totals[count - 1].is_deadlocked) --count;
  return totals.size() - count > 1 ? count : totals.size();
}

// viewer/waits.js has the same remark.
std::string remark_on_ownerless_locks(int64_t waited, int64_t whole) {
  if (waited <= whole / 50) return "";
  return "\n" + format_share(waited, whole) +
         " is waits for libc++'s timed or shared mutexes, whose holder locks=on cannot show; waits=on shows "
         "the "
         "thread that unlocks them\n";
}

}  // namespace

std::string wait_table(const profile::Profile& profile, const TopOptions& options) {
  const std::vector<WaitTotal> totals = wait_totals(profile);
  if (totals.empty()) return "";
  const std::string& unit = profile.sample_types[profile.default_type].unit;
  const int64_t whole = whole_of(profile).value();
  Table table = {{"waited", "share", "kind", "waited for", "most of it", ""}};
  const auto add_sum = [&](std::span<const WaitTotal> some, const char* kind, const std::string& name) {
    const int64_t waited = sum_of_waits(some, &WaitTotal::waited);
    table.push_back({format_value(waited, unit), format_share(waited, whole), kind, name, "", ""});
  };
  const size_t shown =
      options.rows == 0 ? totals.size() : std::min(count_notable(totals, whole), options.rows);
  for (const WaitTotal& total : std::span(totals).first(shown)) {
    table.push_back({format_value(total.waited, unit), format_share(total.waited, whole),
                     std::string(name_of(total.wait.kind)), describe(total.wait, options.full_names),
                     longest_cause(total, options), total.is_deadlocked ? "deadlock" : ""});
  }
  if (shown != totals.size())
    add_sum(std::span(totals).subspan(shown), "…", format_count(totals.size() - shown) + " more");
  if (totals.size() > 1) add_sum(totals, "all", "");
  if (std::ranges::all_of(totals, [](const WaitTotal& total) { return total.wait.name.empty(); }) &&
      shown == totals.size())
    table[0][3].clear();
  return "\n" + to_plain_text(table, options.colour, 4) +
         remark_on_ownerless_locks(sum_of_waits(totals, &WaitTotal::ownerless), whole);
}

}  // namespace nexus::report
