// Linked into each sanitized program.
#include <absl/base/config.h>

// From this release on, abseil's headers poison a table's free slots and leave the unpoisoning to its library, which is
// not sanitized.
#if ABSL_LTS_RELEASE_VERSION >= 20240722
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "allow_user_poisoning=0"; }
#endif
