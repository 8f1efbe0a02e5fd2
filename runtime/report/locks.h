// The locks of a profile by the time waited for them, and who held each.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "report/whole.h"

namespace nexus::report {

struct LockHolder {
  std::string thread;
  std::string function;  // the innermost of the user's own that it was in; empty if that is not known
  int64_t waited = 0;
};

struct LockTotal {
  std::string name;
  int64_t waited = 0;
  Whole whole;  // of the waits
  bool is_deadlocked = false;
  std::vector<LockHolder> holders;  // the longest first
};

// By the default sample type, the longest first.
std::vector<LockTotal> lock_totals(const profile::Profile& profile);

// A line on the time waited for locks that cannot tell their holder. Empty if that is little.
std::string remark_on_ownerless_locks(const profile::Profile& profile);

}  // namespace nexus::report
