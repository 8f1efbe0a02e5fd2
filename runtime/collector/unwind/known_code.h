// All that a collector has learnt of binaries. It holds for every process that has loaded them, so sessions share it.
#pragma once

#include "collector/symbols/symbolizer.h"
#include "collector/unwind/frame_facts.h"
#include "collector/unwind/module_files.h"

namespace nexus::collector {

struct KnownCode {
  Binaries binaries;
  FactsOfFiles facts;
  Symbolizer names;
};

}  // namespace nexus::collector
