#include "probe/core/file_name.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include <array>

#include "options/arguments.h"
#include "probe/core/messages.h"
#include "probe/system/proc_files.h"
#include "probe/system/system.h"

namespace nexus::probe {
namespace {

// Static, since a first call may come on a very small stack.
constinit PathText relative;
constinit char current_folder[wire::kPathSize];
constinit utsname host{};

void append_literal(PathText& path, std::string_view text) {
  for (const char c : text) {
    if (c == '%') path << c;
    path << c;
  }
}

void append_variable(PathText& path, std::string_view variable) {
  base::Text<256> name;
  name << variable;
  if (const char* value = secure_getenv(name.c_str())) return append_literal(path, value);
  say({"the variable ", variable, " in a file name is not set"});
}

void append_pattern(PathText& path, std::string_view pattern) {
  using Kind = options::NamePiece::Kind;
  while (!pattern.empty()) {
    const options::NamePiece piece = options::next_name_piece(pattern);
    if (piece.kind == Kind::Pid) {
      path << "%p";
    } else if (piece.kind == Kind::Host) {
      sys::call(SYS_uname, &host);
      append_literal(path, host.nodename);
    } else if (piece.kind == Kind::Variable) {
      append_variable(path, piece.text);
    } else {
      append_literal(path, piece.text);
    }
  }
}

void append_below(PathText& path, std::string_view name) {
  if (name.starts_with('/')) {
    path.shorten_to(0);
  } else if (!path.view().ends_with('/')) {
    path << '/';
  }
  while (name.starts_with("./")) name.remove_prefix(2);
  path << name;
}

bool lists_own_descriptors(const char* folder) {
  struct stat given{};
  if (sys::call(SYS_newfstatat, AT_FDCWD, folder, &given, 0) != 0) return false;
  return std::ranges::any_of(std::array{"/proc/self/fd", "/proc/thread-self/fd"}, [&](const char* name) {
    struct stat own{};
    return sys::call(SYS_newfstatat, AT_FDCWD, name, &own, 0) == 0 && own.st_dev == given.st_dev &&
           own.st_ino == given.st_ino;
  });
}

}  // namespace

bool resolve_file(std::string_view folder, std::string_view file, PathText& path) {
  path.shorten_to(0);
  const bool has_current =
      sys::call(SYS_getcwd, current_folder, sizeof current_folder) > 0 && current_folder[0] == '/';
  if (has_current) append_literal(path, current_folder);
  bool rooted = has_current;
  bool fits = true;
  for (const std::string_view pattern : {folder, file}) {
    if (pattern.empty()) continue;
    relative.shorten_to(0);
    append_pattern(relative, pattern);
    rooted |= relative.view().starts_with('/');
    append_below(path, relative.view());
    fits &= !relative.was_cut();
  }
  if (!rooted) {
    say({"cannot write ", file, ": the current directory is gone"});
  } else if (!fits || path.was_cut()) {
    say({"cannot write ", base::take(file, 200), ": its path is too long"});
  }
  return rooted && fits && !path.was_cut();
}

int descriptor_named_by(const char* path) {
  constexpr int kMostLinks = 40;
  static constinit PathText end;
  static constinit char target[wire::kPathSize];
  end.shorten_to(0);
  end << path;
  for (int links = 0; links < kMostLinks; ++links) {
    const long size = sys::call(SYS_readlinkat, AT_FDCWD, end.c_str(), target, sizeof target);
    if (size <= 0) break;
    const size_t folder_size = end.view().rfind('/') + 1;
    const auto number = static_cast<int>(sys::leading_number(base::drop(end.view(), folder_size)));
    end.shorten_to(folder_size);
    if (lists_own_descriptors(end.c_str())) return number;
    if (target[0] == '/') end.shorten_to(0);
    end << std::string_view(target, static_cast<size_t>(size));
  }
  return -1;
}

}  // namespace nexus::probe
