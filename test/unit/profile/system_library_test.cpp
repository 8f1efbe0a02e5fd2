#include "base/system_library.h"

#include <gtest/gtest.h>

namespace nexus::base {
namespace {

TEST(SystemLibrary, IsASharedLibraryInASystemFolder) {
  for (const char* path : {"/lib/x86_64-linux-gnu/libc.so.6", "/usr/lib64/libz.so.1.3", "[vdso]",
                           "/usr/lib/python3.11/lib-dynload/_json.cpython-311-x86_64-linux-gnu.so"})
    EXPECT_TRUE(is_system_library(path)) << path;
}

TEST(SystemLibrary, IsNothingThatOnlyLooksLikeOne) {
  for (const char* path : {"/usr/libexec/libmain.so", "/library/libmine.so", "/usr/local/lib/libmine.so",
                           "/usr/lib/llvm-19/bin/clang", "/usr/lib/app.solver/run", "libc.so.6", ""})
    EXPECT_FALSE(is_system_library(path)) << path;
}

}  // namespace
}  // namespace nexus::base
