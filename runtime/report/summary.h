// What is said about a profile as a whole, above any table of it.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "profile/profile.h"
#include "profile/work.h"

namespace nexus::report {

// Counts follow time, so a sample that was taken at a lower rate than the highest counts as several. This undoes that.
int64_t samples_taken(const profile::Profile& profile, size_t count_type);
// "2.01s cpu, 2,008 samples at 999 Hz"
std::string describe_total(const profile::Profile& profile);
// "12.00MiB allocated, 3.00MiB at the peak, 1.00KiB in use", as far as the profile has these types.
std::string describe_memory(const profile::Profile& profile);
// As in "12.0% of the CPU time (libc.so.6 11.0%, libm.so.6 1.0%)". Empty if it is absent.
std::string describe_uncounted(const std::optional<profile::Uncounted>& uncounted);

// "21.0% [incomplete] (stacks that lack their callers), 3.1% unnamed (…)". Empty if no flaw is notable.
std::string describe_flaws(const profile::Profile& profile, size_t type);

// "1.204s to 1.235s (31.02ms), the slowest call of frame, on main". Empty unless the profile is a range.
std::string describe_range(const profile::Profile& profile);

// "+300.00ms and -290.00ms; shares are of 590.00ms, the two together". Empty if no value is negative.
std::string describe_difference(const profile::Profile& profile);

// The default value by the label `scope`. A scope other than `inside` is left out if it has none, and so is
// `inside` if it is alone.
std::vector<std::pair<std::string, int64_t>> split_by_scope(const profile::Profile& profile);
// "inside 400.00ms (50.0%), carried 400.00ms (50.0%)". Empty if there is no such split.
std::string describe_scopes(const profile::Profile& profile);

// A line for the total, and one each for a range, the memory, a difference, uncounted code, the flaws and the split by scope where there are any.
std::string summary_lines(const profile::Profile& profile);

}  // namespace nexus::report
