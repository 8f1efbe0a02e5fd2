// The files of viewer/, which embed_viewer.cmake turns into C++.
#pragma once

#include <string_view>

namespace nexus::report {

extern const std::string_view kViewerPage;
extern const std::string_view kViewerStyle;
extern const std::string_view kViewerScript;

}  // namespace nexus::report
