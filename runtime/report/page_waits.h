// What the page needs for its table of waits and its wake-ups. viewer/data.js describes the data.
#pragma once

#include <span>

#include "profile/frame_table.h"
#include "report/escape.h"

namespace nexus::report {

// Adds the member `waits`, if any sample has one. `samples` are in the page's order.
void write_page_waits(llvm::json::OStream& json, const profile::Profile& profile,
                      const profile::FrameTable& table, std::span<const profile::Sample* const> samples);

}  // namespace nexus::report
