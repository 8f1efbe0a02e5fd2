#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

namespace nexus::profile {

absl::StatusOr<std::string> gzip(std::string_view bytes);

}  // namespace nexus::profile
