#include "every_report.h"
#include "profile/json_trace_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  check_text<nexus::profile::JsonTraceReader>({reinterpret_cast<const char*>(data), size});
  return 0;
}
