// The request handler of a small search service.
#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

namespace server {

using Clock = std::chrono::steady_clock;

struct Request {
  int user;
  std::string query;
  std::vector<std::string> blocked_tags;  // most users have none
  bool backend_is_busy;
  std::string path = "/search";
};

// What the server measures for itself, to hold the profile against.
struct Timings {
  Clock::duration filter{};
  Clock::duration backoff{};
  Clock::duration session{};
  Clock::duration ranking{};
};

struct Reply {
  std::string body;
  Timings timings;
};

struct Sessions {
  std::mutex mutex;
  std::unordered_map<int, int> requests_by_user;
};

[[nexus::profile("slow.pb", "slower_than=25ms", "locks=on", "label=request.path",
                 "size=request.blocked_tags.size()")]]
Reply handle(const Request& request, Sessions& sessions);

}  // namespace server
