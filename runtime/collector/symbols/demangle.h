// From the linker's names to those that people read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace nexus::collector {

// The C++ or Rust name, without parameters or a suffix such as ".cold". A symbol that cannot be demangled is
// returned whole. An OpenMP region is named after its function and its `line`, if that is known.
std::string readable_name(std::string_view symbol, int64_t line = 0);

bool is_openmp_region(std::string_view symbol);

// GCC makes functions of its own for the body of a coroutine. Returns the coroutine's symbol for those, and for
// the name of its frame's type. Anything else is returned as it is.
std::string_view without_coroutine_frame(std::string_view symbol);

// A C++ symbol with its parameters, as it is written before the names that are local to it. Empty on failure.
std::string signature_of(std::string_view symbol);
// The class of a member function's symbol. Empty on failure.
std::string class_of(const std::string& symbol);

}  // namespace nexus::collector
