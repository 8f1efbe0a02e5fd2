// What an HTTP request asks for.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "options/values.h"

namespace nexus::collector {

constexpr uint64_t kLongestRequestSeconds = 600;
constexpr size_t kLargestTrace = size_t{64} << 20;

struct Query {
  enum class Kind : uint8_t { Cpu, Wall, Allocations, Heap, Trace };

  Kind kind = Kind::Cpu;
  uint64_t duration_ns = 0;  // 0 asks for the totals of memory so far
  options::Rate rate = options::kAutoRate;
  std::string glob{};  // `match` for a trace, and else `function`, which may be empty
  bool is_html = false;
  bool has_labels = true;

  [[nodiscard]] bool samples_time() const { return kind == Kind::Cpu || kind == Kind::Wall; }
};

// Absent if there is no such endpoint.
std::optional<Query::Kind> kind_at(std::string_view path);

// The parameters are decoded, and in the request's order. An error is one line that names the cause.
using Parameters = std::vector<std::pair<std::string, std::string>>;
absl::StatusOr<Query> parse_query(Query::Kind kind, const Parameters& parameters);

// The page that lists the endpoints.
std::string index_page();

}  // namespace nexus::collector
