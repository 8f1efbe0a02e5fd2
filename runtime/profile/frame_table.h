// Stacks as reports see them: one frame per function, inlined ones too, and one name for equal functions.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profile/origin.h"
#include "profile/profile.h"

namespace nexus::profile {

struct Frame {
  uint32_t name = 0;                   // index into FrameTable::names
  uint32_t file = 0;                   // index into FrameTable::files
  const Function* function = nullptr;  // in the profile; null for an address without a name
  int64_t line = 0;
  bool inlined = false;
  Origin origin = Origin::Own;
};

class FrameTable {
 public:
  explicit FrameTable(const Profile& profile);

  // The names are as the profile has them, not yet made printable. An address without a name is called after its
  // library.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }
  // The frames of one of Profile::locations, the outermost first.
  [[nodiscard]] std::span<const Frame> frames_at(size_t location) const {
    return std::span(frames_).subspan(first_frame_[location],
                                      first_frame_[location + 1] - first_frame_[location]);
  }

  // Replaces `stack` with indices into frames(), the root first.
  void frames_of(const Sample& sample, std::vector<uint32_t>& stack) const;
  // Does the same with indices into names().
  void names_of(const Sample& sample, std::vector<uint32_t>& stack) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> files_;
  std::vector<Frame> frames_;
  std::vector<uint32_t> first_frame_;  // per location, and one more for the end
};

}  // namespace nexus::profile
