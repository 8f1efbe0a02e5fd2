#include "every_report.h"
#include "profile/fractions.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto profile = check_text({reinterpret_cast<const char*>(data), size});
  if (!profile || !profile->calls.empty() || total_of(*profile, 0) == 0) return 0;

  const auto again = read_in_two<nexus::profile::TextReader>(to_folded(*profile), 0);
  require(again.ok() && again->skipped.count == 0, "every line that is written is read as a stack");
  const auto total = [](const nexus::profile::Profile& of) {
    return nexus::profile::exact_text(total_of(of, 0), of.sample_types[0].unit);
  };
  require(total(again->profile) == total(*profile), "writing keeps the total");
  return 0;
}
