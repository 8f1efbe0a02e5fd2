// Narrows a profile to the samples and frames that a user asks about.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace nexus::report {

struct Filter {
  std::vector<std::string> focus;  // a sample stays if any of these globs matches one of its frames
  std::vector<std::string> hide;   // the frames that match are billed to their caller
  std::map<std::string, std::vector<std::string>> labels;  // a sample needs one of the values of every key
};

// Focus looks at the whole stack, hidden frames too. A stack that is hidden whole becomes [hidden], so hiding
// keeps the total. Returns the parts of the filter that matched nothing, as a user would type them.
std::vector<std::string> apply_filter(const Filter& filter, profile::Profile& profile);

// Bills the system's frames to the nearest caller of the user's own. A stack without such code stays as it is.
// The functions that match `asked_about` stay too, unless that is `*`, which names none in particular.
void keep_own_code(profile::Profile& profile, std::string_view asked_about = {});

}  // namespace nexus::report
