// The labels of a traced call, in the forms in which they leave the probe. Both results point into `labels`.
#pragma once

#include <span>
#include <string_view>

#include "probe/core/label_state.h"
#include "probe/core/program.h"

namespace nexus::probe {

std::span<const uint64_t> notes_for(ExpectedLabels& labels, const Function& function);
// What follows the name in a line.
std::string_view text_for(ExpectedLabels& labels, const Function& function);

}  // namespace nexus::probe
