#include "every_report.h"
#include "profile/perfetto_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  check_text<nexus::profile::PerfettoReader>({reinterpret_cast<const char*>(data), size});
  return 0;
}
