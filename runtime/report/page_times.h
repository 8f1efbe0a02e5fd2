#pragma once

#include <llvm/Support/JSON.h>

#include <span>

#include "profile/frame_table.h"
#include "profile/profile.h"

namespace nexus::report {

// Writes when the samples were taken, as the attribute `times` that viewer/data.js describes, unless the profile does
// not say. `samples` are the profile's, in the order that the page has them in.
void write_sample_times(llvm::json::OStream& json, const profile::Profile& profile,
                        const profile::FrameTable& table, std::span<const profile::Sample* const> samples);

}  // namespace nexus::report
