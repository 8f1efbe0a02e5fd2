// The input is a perf map. Lookups must not depend on how it arrives, and the newest entry must win.
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "collector/symbols/perf_map.h"
#include "require.h"

namespace {

using nexus::collector::PerfMap;

// Around the first two numbers of each line, read leniently.
std::vector<uint64_t> addresses_in(const std::string& text) {
  std::vector<uint64_t> addresses{0, UINT64_MAX};
  for (size_t line = 0; line < text.size(); line = std::min(text.find('\n', line), text.size()) + 1) {
    char* rest = nullptr;
    const uint64_t start = std::strtoull(text.c_str() + line, &rest, 16);
    const uint64_t end = start + std::strtoull(rest, nullptr, 16);
    addresses.insert(addresses.end(), {start - 1, start, end - 1, end});
  }
  return addresses;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  PerfMap whole("/dev/null");
  whole.add(text);
  PerfMap growing("/dev/null");
  for (size_t start = 0; start < size; start += 7) growing.add(std::string_view(text).substr(start, 7));

  const std::vector<uint64_t> addresses = addresses_in(text);
  for (const uint64_t address : addresses) {
    const std::string_view name = whole.find(address);
    require(name == growing.find(address), "how the file grew does not change a name");
    require(name.find('\n') == std::string_view::npos && text.find(name) != std::string::npos,
            "a name is part of one line");
  }

  const uint64_t start = addresses[addresses.size() / 2] / 2 * 2 % (UINT64_MAX - 15);
  whole.add("\n" + absl::StrFormat("%x 8 the newest\n", start));
  for (uint64_t address = start; address < start + 8; ++address) {
    require(whole.find(address) == "the newest", "new code replaces what it overlaps");
  }
  return 0;
}
