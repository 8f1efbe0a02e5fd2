// Clang loads a plugin that was built for another major without complaint, and then misreads its objects.
#include <clang/Basic/Version.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace nexus::plugin {
namespace {

// Runs before the plugin registers anything, and so before it can use Clang's diagnostics.
[[gnu::constructor(101)]] void refuse_other_clang() {
  const std::string version = clang::getClangFullCPPVersion();  // "Debian Clang 19.1.7"
  const size_t product = version.find("Clang ");
  if (product == std::string::npos) return;
  const long major = std::strtol(version.c_str() + product + sizeof "Clang", nullptr, 10);
  if (major == CLANG_VERSION_MAJOR) return;
  std::fprintf(stderr,
               "error: this Nexus plugin was built for Clang %d, but the compiler is Clang %ld; "
               "use clang++-%d, or libNexusPlugin-%ld.so if it is installed\n",
               CLANG_VERSION_MAJOR, major, CLANG_VERSION_MAJOR, major);
  std::_Exit(1);
}

}  // namespace
}  // namespace nexus::plugin
