// Ordinary C++ on ordinary libraries. Each takes a few milliseconds, and returns something that depends on its work.
#pragma once

#include <cstddef>

namespace workload {

size_t regex();
size_t json();
size_t sort();
size_t map();
size_t zlib();

}  // namespace workload
