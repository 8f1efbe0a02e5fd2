#pragma once

#include <llvm/Support/JSON.h>

#include <string>
#include <vector>

#include "profile/frame_table.h"
#include "profile/profile.h"

namespace nexus::report {

// Writes the lines of the user's sampled functions, as the elements of an array that viewer/data.js describes.
// Returns the paths of the files that it has read them from.
std::vector<std::string> write_sources(llvm::json::OStream& json, const profile::Profile& profile,
                                       const profile::FrameTable& table, const std::string& source_folder);

}  // namespace nexus::report
