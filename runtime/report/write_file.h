#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/replace_file.h"
#include "profile/profile.h"
#include "report/flame_page.h"

namespace nexus::report {

enum class Format : uint8_t { Pprof, GzipPprof, Folded, Svg, Html };

// The ending of `path` chooses the format, and one that is not known means pprof.
Format format_of(std::string_view path);

// The content of such a file. A page holds no source.
absl::StatusOr<std::string> render(const profile::Profile& profile, Format format);

// What write_file writes.
absl::StatusOr<base::Content> content_for(const profile::Profile& profile, const std::string& path,
                                          std::string_view title, PageSource source);

// Writes the profile in that format, as replace_file does. An error reads "PATH: cannot write: CAUSE".
// A flame graph is headed by `title`, or else by the names of the function and the program.
absl::Status write_file(const profile::Profile& profile, const std::string& path, std::string_view title = {},
                        const PageSource& source = {});

}  // namespace nexus::report
