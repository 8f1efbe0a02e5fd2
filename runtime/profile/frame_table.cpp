#include "profile/frame_table.h"

#include "base/text.h"
#include "profile/interner.h"
#include "profile/namesakes.h"

namespace nexus::profile {
namespace {

// These are pprof's spellings, so that the two tools' tables agree.
std::string name_of_address(const Profile& profile, const Location& location) {
  if (!location.mapping || profile.mappings[*location.mapping].file.empty()) return "<unknown>";
  const std::string& path = profile.mappings[*location.mapping].file;
  return std::string("[").append(base::file_name(path)).append("]");
}

// Debug information gives some of a function's code the file and line of a header that it came from.
void reclaim_own_frames(std::vector<Frame>& frames, size_t names) {
  std::vector<bool> is_own(names);
  for (const Frame& frame : frames)
    is_own[frame.name] = is_own[frame.name] || (frame.origin == Origin::Own && frame.file != 0);
  for (Frame& frame : frames) {
    if (is_own[frame.name] && frame.file != 0) frame.origin = Origin::Own;
  }
}

}  // namespace

FrameTable::FrameTable(const Profile& profile) {
  Interner names;
  Interner files;
  files.intern("");
  constexpr uint32_t kUnseen = UINT32_MAX;
  std::vector<Frame> of_function(profile.functions.size(), Frame{.name = kUnseen});
  const std::vector<std::string> suffixes = suffixes_for_namesakes(profile);

  for (const Location& location : profile.locations) {
    first_frame_.push_back(static_cast<uint32_t>(frames_.size()));
    if (location.lines.empty()) {
      frames_.push_back({.name = names.intern(name_of_address(profile, location)),
                         .origin = origin_of(profile, location, nullptr)});
    }
    for (size_t i = location.lines.size(); i-- > 0;) {
      const Line& line = location.lines[i];
      Frame& frame = of_function[line.function];
      if (frame.name == kUnseen) {
        const Function& function = profile.functions[line.function];
        const std::string& name = name_of(function);
        frame.name = name.empty() ? names.intern(name_of_address(profile, location))
                                  : names.intern(name + suffixes[line.function]);
        frame.file = files.intern(function.file);
        frame.function = &function;
        frame.origin = origin_of(profile, location, &function);
      }
      frame.line = line.number;
      frame.inlined = i + 1 != location.lines.size();
      frames_.push_back(frame);
    }
  }
  first_frame_.push_back(static_cast<uint32_t>(frames_.size()));
  reclaim_own_frames(frames_, names.strings().size());
  names_.assign(names.strings().begin(), names.strings().end());
  files_.assign(files.strings().begin(), files.strings().end());
}

void FrameTable::frames_of(const Sample& sample, std::vector<uint32_t>& stack) const {
  stack.clear();
  for (size_t i = sample.locations.size(); i-- > 0;) {
    const uint32_t location = sample.locations[i];
    for (uint32_t frame = first_frame_[location]; frame < first_frame_[location + 1]; ++frame) {
      stack.push_back(frame);
    }
  }
}

void FrameTable::names_of(const Sample& sample, std::vector<uint32_t>& stack) const {
  frames_of(sample, stack);
  for (uint32_t& frame : stack) frame = frames_[frame].name;
}

}  // namespace nexus::profile
