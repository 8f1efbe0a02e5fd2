#include "report/page_sources.h"

#include <map>
#include <set>

#include "report/sources.h"

namespace nexus::report {
namespace {

constexpr size_t kMostSourceInPage = size_t{8} << 20;
constexpr size_t kBytesAroundLine = 12;

// `room` is how many bytes of source the page may still take.
void write_source_file(llvm::json::OStream& json, const std::vector<FunctionSource>& functions,
                       size_t& room) {
  const SourceFile& source = *functions[0].source;
  const auto text_of = [&](int64_t number) -> const std::string& {
    return source.lines[static_cast<size_t>(number - 1)];
  };
  // The instances of a template share their lines.
  std::set<int64_t> numbers;
  size_t size = 0;
  for (const FunctionSource& function : functions) {
    for (int64_t number = function.first_line; number <= function.last_line && size <= room; ++number)
      size += numbers.insert(number).second ? text_of(number).size() + kBytesAroundLine : 0;
  }
  const bool fits = size <= room;
  if (fits) room -= size;
  if (!fits) numbers.clear();

  json.attribute("file", functions[0].file);
  json.attribute("note", fits ? source.note : "is left out, since a page holds at most 8 MiB of source");
  json.attributeArray("lines", [&] {
    for (const int64_t number : numbers) json.value({number, text_of(number)});
  });
  json.attributeArray("functions", [&] {
    for (const FunctionSource& function : functions)
      json.value({function.name, function.first_line, function.last_line});
  });
}

}  // namespace

std::vector<std::string> write_sources(llvm::json::OStream& json, const profile::Profile& profile,
                                       const profile::FrameTable& table, const std::string& source_folder) {
  const auto is_own = [&](const profile::Frame& frame) {
    return frame.origin == profile::Origin::Own && !profile::is_system_header(table.files()[frame.file]);
  };
  Sources sources(source_folder);
  std::map<uint32_t, std::vector<FunctionSource>> by_file;
  for (const FunctionSource& function : sources.find(profile, table, is_own))
    by_file[function.file].push_back(function);
  size_t room = kMostSourceInPage;
  std::vector<std::string> paths;
  for (const auto& entry : by_file) {
    json.object([&] { write_source_file(json, entry.second, room); });
    if (const std::string& path = entry.second[0].source->real_path; !path.empty()) paths.push_back(path);
  }
  return paths;
}

}  // namespace nexus::report
