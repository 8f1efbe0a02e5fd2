// The source files that a profile names. A profile may come from anywhere, so no file is read on its word alone.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "profile/frame_table.h"
#include "profile/profile.h"

namespace nexus::report {

struct SourceFile {
  std::vector<std::string> lines;  // printable; none if the file was not read
  std::string note;                // what is wrong, to follow "this file": "was not found"
  int64_t modified_ns = 0;
  std::string real_path = {};
};

// The part of a file in which a function's samples lie.
struct FunctionSource {
  uint32_t name = 0;  // index into FrameTable::names
  uint32_t file = 0;  // index into FrameTable::files
  const SourceFile* source = nullptr;
  int64_t first_line = 1;  // these lines exist in `source`; there are none if it was not read
  int64_t last_line = 0;
};

class Sources {
 public:
  using FrameTest = absl::FunctionRef<bool(const profile::Frame&)>;

  // Files are looked for under `folder` first, if it is not empty, by ever shorter ends of their paths.
  explicit Sources(std::string folder) : folder_(std::move(folder)) {}

  // Gives the functions whose wanted frames have samples, ordered by name and file. The result points into this
  // object.
  std::vector<FunctionSource> find(const profile::Profile& profile, const profile::FrameTable& table,
                                   FrameTest is_wanted);

 private:
  SourceFile& file_named(const std::string& path);
  SourceFile read(const std::string& path);

  std::string folder_;
  std::map<std::string, SourceFile> files_;
  size_t bytes_read_ = 0;
};

}  // namespace nexus::report
