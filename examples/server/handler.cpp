#include "handler.h"

#include <algorithm>
#include <random>
#include <regex>
#include <thread>

namespace server {
namespace {

template <class Step>
auto timed(Clock::duration& total, Step step) {
  const Clock::time_point start = Clock::now();
  auto result = step();
  total += Clock::now() - start;
  return result;
}

int look_up_session(int user, Sessions& sessions) {
  const std::lock_guard lock(sessions.mutex);
  return ++sessions.requests_by_user[user];
}

bool passes_filter(const Request& request) {
  if (request.blocked_tags.empty()) return true;
  std::string pattern = "#(spam";
  for (const std::string& tag : request.blocked_tags) pattern += "|" + tag;
  return !std::regex_search(request.query, std::regex(pattern + ")", std::regex::icase));
}

int connect_with_retry(const Request& request) {
  if (!request.backend_is_busy) return 1;
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return 2;
}

// The work of every request: score some documents and list the best.
std::string rank_results(const std::string& query, int seed) {
  std::minstd_rand random(static_cast<unsigned>(seed) + 1);
  std::vector<std::minstd_rand::result_type> scores(3'000);
  for (auto& score : scores) score = random();
  std::sort(scores.begin(), scores.end());
  std::string body = query + ":";
  for (size_t i = 0; i < 10; ++i) body += " " + std::to_string(scores[i]);
  return body;
}

}  // namespace

Reply handle(const Request& request, Sessions& sessions) {
  Reply reply;
  const int visits = timed(reply.timings.session, [&] { return look_up_session(request.user, sessions); });
  if (!timed(reply.timings.filter, [&] { return passes_filter(request); })) return reply;
  const int attempts = timed(reply.timings.backoff, [&] { return connect_with_retry(request); });
  const int seed = request.user + visits + attempts;
  reply.body = timed(reply.timings.ranking, [&] { return rank_results(request.query, seed); });
  return reply;
}

}  // namespace server
