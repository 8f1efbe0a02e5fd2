#include "collector/listen/query.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/strings.h"
#include "base/system.h"
#include "options/spelling.h"
#include "options/values.h"
#include "report/escape.h"
#include "wire/demand.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kDefaultSeconds = 30;

struct Endpoint {
  Query::Kind kind;
  const char* path;
  const char* example;
  const char* meaning;
};
constexpr Endpoint kEndpoints[] = {
    {Query::Kind::Cpu, "/debug/pprof/profile", "?seconds=5&format=html", "CPU time"},
    {Query::Kind::Wall, "/debug/pprof/wall", "?seconds=5&format=html",
     "wall time, with the holders of locks"},
    {Query::Kind::Allocations, "/debug/pprof/allocs", "?seconds=5&format=html", "allocations"},
    {Query::Kind::Heap, "/debug/pprof/heap", "?format=html", "memory in use now, if the option memory is on"},
    {Query::Kind::Trace, "/debug/nexus/trace", "?seconds=1&match=*",
     "a Perfetto trace of the matching trace points, dormant ones too"},
};

bool parse_seconds(const std::string& text, uint64_t& ns, base::Message& error) {
  options::Duration duration{};
  base::Message ignored;
  const bool is_number = !text.empty() && base::is_digit(text.back());
  if (is_number && options::parse(text + "s", duration, ignored) && duration.ns >= base::kMillisecond &&
      duration.ns <= kLongestRequestSeconds * base::kSecond) {
    ns = duration.ns;
    return true;
  }
  error << "'" << base::take(text, 60) << "' is not a number from 0.001 to " << kLongestRequestSeconds;
  return false;
}

bool parse_glob(const std::string& text, std::string& glob, base::Message& error) {
  if (text.empty() || text.size() >= wire::kGlobSize) {
    error << "expected a glob of 1 to " << (wire::kGlobSize - 1) << " bytes";
    return false;
  }
  glob = text;
  return true;
}

bool parse_format(const std::string& text, bool& is_html, base::Message& error) {
  constexpr std::string_view kFormats[] = {"pprof", "html"};
  is_html = text == "html";
  if (is_html || text == "pprof") return true;
  error << "unknown value '" << base::take(text, 60) << "'";
  options::append_choices(error, text, kFormats);
  return false;
}

bool set(Query& query, const std::string& key, const std::string& value, base::Message& error) {
  if (key == "seconds") return parse_seconds(value, query.duration_ns, error);
  if (key == "function" || key == "match") return parse_glob(value, query.glob, error);
  if (key == "format") return parse_format(value, query.is_html, error);
  if (key == "labels") return options::parse(value, query.has_labels, error);
  return options::parse(value, query.rate, error);
}

}  // namespace

std::optional<Query::Kind> kind_at(std::string_view path) {
  const Endpoint* found = std::ranges::find(kEndpoints, path, &Endpoint::path);
  return found != std::end(kEndpoints) ? std::optional(found->kind) : std::nullopt;
}

// A scraper sends one set of parameters to all of its endpoints, and may repeat `seconds`. As in Go, the first counts.
absl::StatusOr<Query> parse_query(Query::Kind kind, const Parameters& parameters) {
  static constexpr std::string_view kOfProfiles[] = {"seconds", "function", "hz", "format", "labels"};
  static constexpr std::string_view kOfTraces[] = {"seconds", "match"};
  using Keys = std::span<const std::string_view>;
  const Keys keys = kind == Query::Kind::Trace ? Keys(kOfTraces) : Keys(kOfProfiles);
  const bool is_memory = kind == Query::Kind::Heap || kind == Query::Kind::Allocations;
  Query query{.kind = kind, .duration_ns = is_memory ? 0 : kDefaultSeconds * base::kSecond};
  base::Message error;
  for (auto each = parameters.rbegin(); each != parameters.rend(); ++each) {
    const auto& [key, value] = *each;
    // Go's clients may ask for a garbage collection first, and for the binary format.
    if (key == "gc" || (key == "debug" && value == "0")) continue;
    error.shorten_to(0);
    if (std::ranges::find(keys, key) == keys.end()) {
      error << "unknown parameter '" << base::take(key, 60) << "'";
      options::append_choices(error, key, keys);
    } else if (set(query, key, value, error << key << ": ")) {
      continue;
    }
    return absl::InvalidArgumentError(error.c_str());
  }
  if (kind == Query::Kind::Trace && query.glob.empty())
    return absl::InvalidArgumentError("match=GLOB is required; match=* wakes every trace point");
  return query;
}

std::string index_page() {
  std::string page =
      "<!doctype html>\n<meta charset=\"utf-8\">\n<title>Nexus</title>\n<h1>Nexus</h1>\n<ul>\n";
  for (const Endpoint& endpoint : kEndpoints) {
    const std::string address = report::xml_text(absl::StrCat(endpoint.path, endpoint.example));
    absl::StrAppend(&page, "<li><a href=\"", address, "\">", address, "</a>: ", endpoint.meaning, "\n");
  }
  return absl::StrCat(
      page, "</ul>\n<p>Without <code>format=html</code> a profile is gzipped pprof. Time is recorded for ",
      kDefaultSeconds, " seconds by default, and ", kLongestRequestSeconds,
      " at most. Without <code>seconds</code>, the two of memory give the totals so far. Profiles also take "
      "<code>function=GLOB</code>, <code>hz=N</code> and "
      "<code>labels=off</code>.\n");
}

}  // namespace nexus::collector
