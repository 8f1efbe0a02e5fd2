#include "profile/origin.h"

#include <gtest/gtest.h>

namespace nexus::profile {
namespace {

Origin origin(const std::string& name, const std::string& file = "",
              const std::string& library = "/srv/app") {
  Profile profile;
  profile.mappings.emplace_back().file = library;
  Function function;
  function.name = name;
  function.file = file;
  return origin_of(profile, {.mapping = 0, .address = 0, .lines = {}}, name.empty() ? nullptr : &function);
}

TEST(Origin, KnowsTheSystemsNames) {
  for (const char* name : {"std::sort", "__libc_start_main", "__gnu_cxx::f", "_ZNSt6vectorIiE5clearEv",
                           "_start", "tiny@plt", "_int_free", "operator new[]"})
    EXPECT_EQ(origin(name), Origin::System) << name;
}

TEST(Origin, AnUnderscoreIsNotEnough) {
  for (const char* name : {"_ZN2db4scanEv", "_helper", "__init__", "__call__ (app.py:3)"})
    EXPECT_EQ(origin(name), Origin::Own) << name;
}

TEST(Origin, AnAllocatorWithASourceFileIsTheUsers) {
  EXPECT_EQ(origin("malloc"), Origin::System);
  EXPECT_EQ(origin("malloc", "/home/me/arena.c"), Origin::Own);
}

TEST(Origin, KnowsSystemHeadersHoweverTheyAreReached) {
  for (const char* file :
       {"/usr/include/boost/any.hpp", "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/include/x.h",
        "/opt/gcc/include/c++/14/new"})
    EXPECT_EQ(origin("f", file), Origin::System) << file;
  for (const char* file : {"/home/me/include/db.h", "/usr/include/../../home/me/db.h", "lib/db.cc"})
    EXPECT_EQ(origin("f", file), Origin::Own) << file;
}

TEST(Origin, GoesByTheLibraryEvenWithoutAName) {
  for (const char* library :
       {"/usr/lib/x86_64-linux-gnu/libz.so.1", "/opt/conda/lib/libstdc++.so.6", "[vdso]"}) {
    EXPECT_EQ(origin("", "", library), Origin::System) << library;
    EXPECT_EQ(origin("f", "", library), Origin::System) << library;
  }
  EXPECT_EQ(origin("", "", "/home/me/lib/libdb.so"), Origin::Own);
}

TEST(Origin, AMarkerIsNoCode) { EXPECT_EQ(origin("[unsampled]"), Origin::Marker); }

}  // namespace
}  // namespace nexus::profile
