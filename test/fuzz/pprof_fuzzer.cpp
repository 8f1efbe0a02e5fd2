#include <sys/mman.h>
#include <unistd.h>

#include "every_report.h"
#include "profile/read_file.h"

// Through a file, so that gzip and telling the formats apart are covered too.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const int file = memfd_create("input", 0);
  require(pwrite(file, data, size, 0) == static_cast<ssize_t>(size), "the input can be stored");
  const auto reading = nexus::profile::read_descriptor(file);
  close(file);
  if (reading.ok()) check_every_report(reading->profile);
  return 0;
}
