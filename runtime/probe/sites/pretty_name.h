// The name of a function that has a scope macro, where no plugin has worked it out.
#pragma once

#include <string_view>

#include "base/text.h"

namespace nexus::probe {

using NameText = base::Text<4096>;

// Takes the qualified name out of a __PRETTY_FUNCTION__ of GCC or Clang. A lambda is `outer::lambda`.
void append_qualified_name(NameText& name, std::string_view pretty);

}  // namespace nexus::probe
