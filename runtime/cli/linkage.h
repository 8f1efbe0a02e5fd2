// What a built program's files say about its use of Nexus.
#pragma once

#include <string>

namespace nexus::cli {

// For a file that is not ELF, such as a script, every field is false.
struct Linkage {
  bool is_static = false;
  bool holds_runtime = false;  // libnexus_rt.a is linked into the program
  bool is_annotated = false;   // it has a profiled function, or a library that it is linked to has one
};

Linkage read_linkage(const std::string& path);

}  // namespace nexus::cli
