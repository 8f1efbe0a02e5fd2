// Stacks as reports see them: one frame per function, inlined ones too, and one name for equal functions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/origin.h"
#include "profile/profile.h"

namespace nexus::profile {

struct Frame {
  uint32_t name = 0;  // index into FrameTable::names
  uint32_t file = 0;  // index into FrameTable::files
  int64_t line = 0;
  bool inlined = false;
  Origin origin = Origin::Own;
};

class FrameTable {
 public:
  explicit FrameTable(const Profile& profile);

  // As the profile has them, not yet made printable. An address without a name is called after its library.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }

  // Replaces `stack` with indices into frames(), the root first.
  void frames_of(const Sample& sample, std::vector<uint32_t>& stack) const;
  // The same with indices into names().
  void names_of(const Sample& sample, std::vector<uint32_t>& stack) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> files_;
  std::vector<Frame> frames_;
  std::vector<uint32_t> first_frame_;  // per location, and one more for the end
};

}  // namespace nexus::profile
