// The plugin's arguments: -fplugin-arg-nexus-KEY[=VALUE].
#pragma once

#include <string_view>

#include "base/text.h"
#include "debug_options.h"
#include "source/selection.h"

namespace nexus::plugin {

struct Arguments {
  Globs globs;
  bool disable = false;
  bool skip_inlined = false;
  bool count = false;
  DebugOptions debug;

  // Reads one KEY[=VALUE]. On failure `error` gets the cause.
  bool read(std::string_view argument, base::Message& error);
};

}  // namespace nexus::plugin
