#include "profile/origin.h"

#include <algorithm>
#include <filesystem>
#include <span>
#include <string_view>

#include "base/system_library.h"
#include "base/text.h"

namespace nexus::profile {
namespace {

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

// One underscore says nothing: mangled names and Python's private ones have it too.
bool has_system_name(std::string_view name) {
  constexpr std::string_view kPrefixes[] = {"std::", "_ZSt", "_ZNSt", "_ZNKSt", "_IO_", "_dl_", "_Unwind_"};
  // Python's __init__ and its like are the program's.
  if (name.starts_with("__")) return !name.substr(0, name.find_first_of(" (:")).ends_with("__");
  return name == "_start" || name.ends_with("@plt") || starts_with_any(name, kPrefixes);
}

// In a static program, and in folded stacks, only its name shows that a function is the C library's.
bool has_c_library_name(std::string_view name) {
  constexpr std::string_view kPrefixes[] = {"_int_",
                                            "malloc_",
                                            "pthread_",
                                            "operator new",
                                            "operator delete",
                                            "nexus_",
                                            "execute_native_thread_routine"};
  constexpr std::string_view kNames[] = {
      "calloc", "cfree",     "clone",           "clone3",       "free",   "malloc", "memchr",  "memcmp",
      "memcpy", "memmove",   "memset",          "realloc",      "strcmp", "strlen", "syscall", "start_thread",
      "usleep", "nanosleep", "clock_nanosleep", "clock_gettime"};
  return starts_with_any(name, kPrefixes) || std::ranges::find(kNames, name) != std::end(kNames);
}

// The kernel's and the toolchain's libraries are never the user's, in whatever folder they are.
bool is_runtime_library(std::string_view path) {
  constexpr std::string_view kFiles[] = {"linux-vdso.so", "libc.so",      "libm.so",     "libstdc++.so",
                                         "libc++.so",     "libc++abi.so", "libgcc_s.so", "libgomp.so",
                                         "libomp.so",     "ld-linux"};
  return starts_with_any(base::file_name(path), kFiles);
}

bool is_marker(std::string_view name) { return name.starts_with('[') && name.ends_with(']'); }

}  // namespace

bool is_system_header(const std::string& file) {
  constexpr std::string_view kFolders[] = {"/usr/include/", "/usr/local/include/", "/usr/lib/", "/lib/"};
  // A toolchain keeps these folders wherever it is installed.
  constexpr std::string_view kToolchainFolders[] = {"/include/c++/", "/lib/clang/", "/sysroot/usr/include/"};
  // Compilers reach their own headers by way of "..".
  const std::string path =
      file.find("/../") == std::string::npos ? file : std::filesystem::path(file).lexically_normal().string();
  return starts_with_any(path, kFolders) || path.ends_with("/nexus/nexus.h") ||
         path.ends_with("/nexus/scope.h") || path.ends_with("/nexus/inline.h") ||
         std::ranges::any_of(kToolchainFolders,
                             [&](std::string_view folder) { return path.find(folder) != std::string::npos; });
}

bool is_system_binary(std::string_view path) {
  return base::is_system_library(path) || is_runtime_library(path) || is_nexus_runtime(path);
}

bool is_nexus_runtime(std::string_view path) { return base::file_name(path).starts_with("libnexus_rt.so"); }

Origin origin_of(const Profile& profile, const Location& location, const Function* function) {
  if (location.mapping && is_system_binary(profile.mappings[*location.mapping].file)) return Origin::System;
  if (function == nullptr) return Origin::Own;
  const std::string& name = name_of(*function);
  if (is_marker(name)) return Origin::Marker;
  const bool is_system = has_system_name(name) || (function->file.empty() ? has_c_library_name(name)
                                                                          : is_system_header(function->file));
  return is_system ? Origin::System : Origin::Own;
}

}  // namespace nexus::profile
