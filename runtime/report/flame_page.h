// The flame graph as one HTML file that needs no network.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"
#include "report/diff.h"

namespace nexus::report {

// Whether a page holds the lines of the user's sampled functions, and what it opens on.
struct PageSource {
  bool is_included = false;
  std::string folder = {};                     // where the files are now, if they have moved
  std::vector<std::string>* quoted = nullptr;  // gets the paths of those that the page holds lines of
  bool is_type_chosen = false;                 // if not, a profile with memory opens on that
};

std::string flame_page(const profile::Profile& profile, std::string_view title,
                       const PageSource& source = {});
std::string diff_page(const Comparison& comparison, std::string_view title);

}  // namespace nexus::report
