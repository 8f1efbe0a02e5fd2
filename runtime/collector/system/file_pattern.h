#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "options/arguments.h"

namespace nexus::collector {

// Fills in %p and %%, which are all that the probe leaves in a file's name.
inline std::string expand_pattern(std::string_view pattern, uint32_t pid) {
  std::string path;
  while (!pattern.empty()) {
    const options::NamePiece piece = options::next_name_piece(pattern);
    path += piece.kind == options::NamePiece::Kind::Pid ? std::to_string(pid) : std::string(piece.text);
  }
  return path;
}

}  // namespace nexus::collector
