#include "report/sources.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/strings.h"
#include "base/system.h"
#include "options/source_endings.h"

namespace nexus::report {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestSource = size_t{4} << 20;
constexpr size_t kMostSourceRead = size_t{128} << 20;
constexpr size_t kLongestSourceLine = 400;
constexpr size_t kTabWidth = 4;

bool has_source_ending(const fs::path& path) {
  constexpr std::string_view kOthers[] = {
      ".h",  ".H",   ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".cppm", ".ixx",
      ".cu", ".cuh", ".m",  ".mm",  ".s",   ".S",   ".go",  ".rs",  ".zig", ".f",   ".f90", ".F90"};
  return options::has_c_ending(path.native()) || options::has_cxx_ending(path.native()) ||
         std::ranges::find(kOthers, path.extension().native()) != std::end(kOthers);
}

int64_t modified_ns(const struct stat& status) {
  return std::clamp<int64_t>(status.st_mtim.tv_sec, 0, INT64_MAX / 1'000'000'000 - 1) * 1'000'000'000 +
         status.st_mtim.tv_nsec;
}

fs::path locate(const fs::path& path, const fs::path& folder) {
  if (folder.empty()) return path;
  const fs::path whole = path.lexically_normal().relative_path();
  for (std::string_view end = whole.native();; end.remove_prefix(end.find('/') + 1)) {
    if (std::error_code ignored; fs::exists(folder / end, ignored)) return folder / end;
    if (end.find('/') == std::string_view::npos) return path;
  }
}

std::string shown_line(const std::string& line) {
  std::string text;
  for (const char c : base::cut_to(line, kLongestSourceLine).substr(0, 4 * kLongestSourceLine))
    text.append(c == '\t' ? kTabWidth - (text.size() % kTabWidth) : 1, c == '\t' ? ' ' : c);
  return base::printable(text);
}

// Compilers count each of the three kinds of line ending.
std::vector<std::string> split_lines(std::string text) {
  if (text.starts_with(base::kByteOrderMark)) text.erase(0, base::kByteOrderMark.size());
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &text);
  if (text.ends_with('\n')) text.pop_back();
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  for (std::string& line : lines) line = shown_line(line);
  return lines;
}

// The latest time at which a file's code can have been compiled: before its binary was written, and before the
// profile began.
std::vector<int64_t> build_times(const profile::Profile& profile) {
  // Reproducible builds date every file to the start of the epoch.
  constexpr int64_t kEarliestTrueTime = 1'000'000'000'000'000'000;
  std::vector<int64_t> times(profile.mappings.size() + 1, profile.time_ns > 0 ? profile.time_ns : INT64_MAX);
  for (size_t index = 0; index < profile.mappings.size(); ++index) {
    struct stat status{};
    if (stat(profile.mappings[index].file.c_str(), &status) == 0 && modified_ns(status) > kEarliestTrueTime)
      times[index] = std::min(times[index], modified_ns(status));
  }
  return times;
}

struct SampledLines {
  int64_t start = 0;  // where the function is declared, if that is known
  int64_t first = INT64_MAX;
  int64_t last = 0;
  int64_t built_ns = INT64_MAX;
};

// By name and file.
std::map<std::pair<uint32_t, uint32_t>, SampledLines> sampled_lines(const profile::Profile& profile,
                                                                    const profile::FrameTable& table,
                                                                    Sources::FrameTest is_wanted) {
  std::vector<bool> is_sampled(profile.locations.size());
  for (const profile::Sample& sample : profile.samples) {
    for (const uint32_t location : sample.locations) is_sampled[location] = true;
  }
  const std::vector<int64_t> built_ns = build_times(profile);
  std::map<std::pair<uint32_t, uint32_t>, SampledLines> functions;
  for (size_t location = 0; location < is_sampled.size(); ++location) {
    for (const profile::Frame& frame : table.frames_at(location)) {
      if (!is_sampled[location] || !is_wanted(frame) || frame.file == 0 || frame.line <= 0) continue;
      SampledLines& lines = functions[{frame.name, frame.file}];
      if (frame.line < lines.first) lines.start = frame.function->start_line;
      lines.first = std::min(lines.first, frame.line);
      lines.last = std::max(lines.last, frame.line);
      lines.built_ns = std::min(
          lines.built_ns, built_ns[profile.locations[location].mapping.value_or(profile.mappings.size())]);
    }
  }
  return functions;
}

// Debug information says where a function begins and not where it ends, so its braces are counted. The result is
// absent if they close before the first sampled line, which shows that the function began in another file, or if
// they do not close soon after the last.
std::optional<int64_t> closing_line(const std::vector<std::string>& lines, const SampledLines& sampled) {
  constexpr int64_t kFurthest = 200;
  int64_t depth = 0;
  for (int64_t number = sampled.start; number <= std::ssize(lines) && number - kFurthest <= sampled.last;
       ++number) {
    const std::string& line = lines[static_cast<size_t>(number - 1)];
    const bool was_open = depth > 0;
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    if (depth <= 0 && number >= sampled.last) return number;
    if (depth <= 0 && was_open && number < sampled.first) break;
  }
  return std::nullopt;
}

std::pair<int64_t, int64_t> lines_to_show(const std::vector<std::string>& lines,
                                          const SampledLines& sampled) {
  if (sampled.start > 0 && sampled.start <= sampled.first) {
    if (const std::optional<int64_t> end = closing_line(lines, sampled)) return {sampled.start, *end};
  }
  constexpr int64_t kMargin = 2;
  return {std::max<int64_t>(1, sampled.first - kMargin),
          std::min(sampled.last, std::ssize(lines) - kMargin) + kMargin};
}

}  // namespace

SourceFile Sources::read(const std::string& path) {
  const auto unread = [](std::string why) { return SourceFile{.lines = {}, .note = std::move(why)}; };
  const std::string not_source = "is not read, since it does not have the ending of a source or header";
  if (path.find('\0') != std::string::npos || !has_source_ending(path)) return unread(not_source);
  std::error_code error;
  const fs::path real = fs::canonical(locate(path, folder_), error);
  if (error == std::errc::no_such_file_or_directory)
    return unread("was not found; --source-dir says where to look");
  if (error) return unread("cannot be read: " + error.message());
  // A link may lead to a file of any kind, and even opening a device or a FIFO has effects.
  if (!has_source_ending(real)) return unread(not_source);
  if (!fs::is_regular_file(real, error)) return unread("is not read, since it is not a regular file");

  const base::Descriptor file(open(real.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0)
    return unread(std::string("cannot be read: ") + std::strerror(errno));
  const auto size = static_cast<size_t>(status.st_size);
  if (size > kLargestSource) return unread("is not read, since it is larger than the limit of 4 MiB");
  if (bytes_read_ > kMostSourceRead)
    return unread("is not read, since the limit of 128 MiB of source is reached");
  std::string text(size, '\0');
  const ssize_t count = pread(file.get(), text.data(), size, 0);
  if (count < 0) return unread(std::string("cannot be read: ") + std::strerror(errno));
  text.resize(static_cast<size_t>(count));
  std::vector<std::string> lines = split_lines(std::move(text));
  bytes_read_ += size + (lines.size() * sizeof(std::string));
  return {.lines = std::move(lines), .note = "", .modified_ns = modified_ns(status), .real_path = real};
}

SourceFile& Sources::file_named(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new) entry->second = read(path);
  return entry->second;
}

std::vector<FunctionSource> Sources::find(const profile::Profile& profile, const profile::FrameTable& table,
                                          FrameTest is_wanted) {
  std::vector<FunctionSource> functions;
  for (const auto& [place, sampled] : sampled_lines(profile, table, is_wanted)) {
    SourceFile& source = file_named(table.files()[place.second]);
    const bool has_changed = source.modified_ns > sampled.built_ns || sampled.last > std::ssize(source.lines);
    if (source.note.empty() && has_changed)
      source.note = "has changed since the build, so its lines may have moved";
    const auto [first, last] = lines_to_show(source.lines, sampled);
    functions.push_back({.name = place.first,
                         .file = place.second,
                         .source = &source,
                         .first_line = first,
                         .last_line = last});
  }
  return functions;
}

}  // namespace nexus::report
