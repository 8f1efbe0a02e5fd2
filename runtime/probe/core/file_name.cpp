#include "probe/core/file_name.h"

#include <sys/utsname.h>

#include <cstdlib>

#include "options/arguments.h"
#include "probe/core/messages.h"
#include "probe/core/system.h"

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

}  // namespace nexus::probe
