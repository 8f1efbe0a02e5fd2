#include "profile/namesakes.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_replace.h>
#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "base/text.h"
#include "options/source_endings.h"

namespace nexus::profile {
namespace {

// Each back reference in a symbol ends in an underscore, and can double the length of what it stands for.
constexpr ptrdiff_t kMostUnderscores = 32;
constexpr size_t kLongestSymbol = 2048;
// Paths that differ only further from their ends than this many parts count as one.
constexpr size_t kMostPathParts = 8;

// A function as one binary has it.
struct Use {
  uint32_t function;
  uint32_t mapping;
  bool has_line;
  std::string parameters{};
  std::string file{};  // empty unless the function is known to be local to this file
};

std::string_view last_parts(std::string_view path, size_t count) {
  size_t start = path.size();
  for (; count > 0 && start != 0 && start != std::string_view::npos; --count)
    start = path.rfind('/', start - 1);
  return count > 0 ? path : path.substr(start + 1);
}

// C has no sign of linkage in its symbols. Those of C++ have an L, a W for a module, an unnamed namespace or a $.
bool may_be_local(std::string_view symbol) {
  const auto is_mark = [](char first, char second) {
    return (first == 'L' || first == 'W') && base::is_digit(second);
  };
  return !symbol.starts_with("_Z") || symbol.find("_GLOBAL__N") != std::string_view::npos ||
         symbol.find("$_") != std::string_view::npos ||
         std::ranges::adjacent_find(symbol, is_mark) != symbol.end();
}

std::string defining_file(const Function& function, bool has_line) {
  // Lines without a first line are those of a part that the function's body includes from another file.
  if (!may_be_local(function.system_name) || (has_line && function.start_line == 0)) return {};
  // A header may be reached by many paths.
  const bool is_source = options::has_c_ending(function.file) || options::has_cxx_ending(function.file);
  return is_source ? std::filesystem::path(function.file).lexically_normal().string()
                   : std::string(last_parts(function.file, 1));
}

bool differ_in_one_binary(std::span<const Use> uses, std::string Use::* field) {
  absl::flat_hash_map<uint32_t, std::string_view> first;
  return std::ranges::any_of(uses, [&](const Use& use) {
    const std::string_view value = use.*field;
    return !value.empty() && first.try_emplace(use.mapping, value).first->second != value;
  });
}

// Builds of one library have the same stem. Programs have none, since builds of one may have any names.
std::string_view library_stem(const Profile& profile, uint32_t mapping) {
  const std::string_view name =
      mapping < profile.mappings.size() ? last_parts(profile.mappings[mapping].file, 1) : "";
  const size_t ending = name.find(".so");
  return ending != std::string_view::npos ? name.substr(0, ending) : "";
}

bool differ_between_libraries(const Profile& profile, std::span<const Use> uses) {
  std::set<std::string_view> libraries;
  std::set<std::string_view> files;
  for (const Use& use : uses) {
    if (use.file.empty()) continue;
    libraries.insert(library_stem(profile, use.mapping));
    files.insert(last_parts(use.file, 1));
  }
  return libraries.size() > 1 && files.size() > 1;
}

// Builds in different folders agree on the ends of their paths, so no more is shown than each binary needs.
size_t parts_needed(std::span<const Use> uses) {
  size_t parts = 1;
  for (; parts < kMostPathParts; ++parts) {
    absl::flat_hash_map<std::pair<uint32_t, std::string_view>, std::string_view> files;
    const bool suffices = std::ranges::all_of(uses, [&](const Use& use) {
      return files.try_emplace({use.mapping, last_parts(use.file, parts)}, use.file).first->second ==
             use.file;
    });
    if (suffices) break;
  }
  return parts;
}

void add_suffixes(const Profile& profile, std::vector<Use>& uses, std::vector<std::string>& suffixes) {
  for (Use& use : uses) {
    use.parameters = parameters_of(profile.functions[use.function]);
    use.file = defining_file(profile.functions[use.function], use.has_line);
  }
  const bool is_overloaded = differ_in_one_binary(uses, &Use::parameters);
  std::map<std::string, std::vector<Use>> overloads;
  for (const Use& use : uses) overloads[is_overloaded ? use.parameters : ""].push_back(use);
  for (const auto& [parameters, alike] : overloads) {
    const bool needs_file =
        differ_in_one_binary(alike, &Use::file) || differ_between_libraries(profile, alike);
    std::map<std::string_view, std::vector<Use>> by_file_name;
    for (const Use& use : alike) by_file_name[needs_file ? last_parts(use.file, 1) : ""].push_back(use);
    for (const auto& [file_name, in_such_files] : by_file_name) {
      const size_t parts = parts_needed(in_such_files);
      for (const Use& use : in_such_files) {
        std::string& suffix = suffixes[use.function] = parameters;
        if (!file_name.empty()) suffix.append(" (").append(last_parts(use.file, parts)) += ')';
      }
    }
  }
}

// Where the last pair of parentheses opens, or npos.
size_t last_parenthesis(std::string_view text) {
  int depth = 0;
  size_t at = text.rfind(')');
  for (; at != std::string_view::npos; --at) {
    depth += static_cast<int>(text[at] == ')') - static_cast<int>(text[at] == '(');
    if (depth == 0) break;
  }
  return at;
}

std::string demangled(const std::string& symbol) {
  if (symbol.size() > kLongestSymbol || std::ranges::count(symbol, '_') > kMostUnderscores) return {};
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.substr(0, symbol.find('.')).c_str(), nullptr, nullptr, nullptr), &std::free);
  return text != nullptr ? absl::StrReplaceAll(text.get(), {{" >", ">"}}) : "";
}

}  // namespace

std::string_view without_suffix(std::string_view shown) {
  // First comes the file, and then the parameters.
  for (const bool is_file : {true, false}) {
    const size_t at = last_parenthesis(shown);
    if (at == 0 || at == std::string_view::npos ||
        shown.find("::", shown.rfind(')')) != std::string_view::npos)
      break;
    const std::string_view before = shown.substr(0, at);
    if (before.ends_with(' ') == is_file && !before.ends_with("operator"))
      shown = before.substr(0, at - (is_file ? 1 : 0));
  }
  return shown;
}

std::string parameters_of(const Function& function) {
  const std::string& symbol = function.system_name;
  if (!symbol.starts_with("_Z")) {
    // Where there is no symbol, the collector writes the name and the parameters.
    const bool is_signature = !function.name.empty() && symbol.starts_with(function.name + "(");
    return is_signature ? symbol.substr(function.name.size()) : "";
  }
  const std::string text = demangled(symbol);
  if (const size_t at = last_parenthesis(text); at != std::string::npos) return text.substr(at);
  // Overloads whose symbols cannot be read are still defined at different places.
  if (!text.empty() || function.start_line == 0) return {};
  return std::string(" (").append(last_parts(function.file, 1)) + ":" + std::to_string(function.start_line) +
         ")";
}

std::vector<std::string> suffixes_for_namesakes(const Profile& profile) {
  absl::flat_hash_map<std::string_view, uint32_t> counts;
  for (const Function& function : profile.functions) ++counts[function.name];
  std::vector<bool> has_namesake(profile.functions.size());
  for (size_t i = 0; i < has_namesake.size(); ++i) {
    const std::string_view name = profile.functions[i].name;
    has_namesake[i] = !name.empty() && counts[name] > 1;
  }

  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> seen;
  absl::flat_hash_map<std::string_view, std::vector<Use>> uses;
  for (const Location& location : profile.locations) {
    const uint32_t mapping = location.mapping.value_or(UINT32_MAX);
    for (const Line& line : location.lines) {
      if (has_namesake[line.function] && seen.emplace(line.function, mapping).second)
        uses[profile.functions[line.function].name].push_back({line.function, mapping, line.number != 0});
    }
  }
  std::vector<std::string> suffixes(profile.functions.size());
  for (auto& [name, namesakes] : uses) add_suffixes(profile, namesakes, suffixes);
  return suffixes;
}

}  // namespace nexus::profile
