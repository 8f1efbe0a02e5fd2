#include "collector/symbols/debuginfod.h"

#include <dlfcn.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "collector/system/log.h"
#include "collector/system/threads.h"

namespace nexus::collector {
namespace {

// The client library brings curl and TLS with it, so it is loaded only when there is something to fetch.
std::string download(const std::string& build_id) {
  static void* const library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
  if (library == nullptr) {
    log("DEBUGINFOD_URLS is set, but libdebuginfod.so.1 is not installed");
    return {};
  }
  const auto begin = reinterpret_cast<void* (*)()>(dlsym(library, "debuginfod_begin"));
  const auto find =
      reinterpret_cast<int (*)(void*, const char*, int, char**)>(dlsym(library, "debuginfod_find_debuginfo"));
  static void* const client = begin();
  char* path = nullptr;
  const int file = client != nullptr ? find(client, build_id.c_str(), 0, &path) : -1;
  if (file < 0) return {};
  close(file);
  return std::unique_ptr<char, decltype(&std::free)>(path, &std::free).get();
}

}  // namespace

struct Debuginfod::Requests {
  std::mutex mutex;
  std::condition_variable answered;
  std::deque<std::string> open;  // a thread runs as long as there are any
  std::map<std::string, std::string> paths;
  size_t arrivals = 0;
};

Debuginfod::Debuginfod() : requests_(std::make_shared<Requests>()) {}

void Debuginfod::ask_for(const std::string& build_id) {
  const char* servers = std::getenv("DEBUGINFOD_URLS");
  if (servers == nullptr || *servers == '\0' || build_id.empty()) return;
  const std::scoped_lock lock(requests_->mutex);
  if (!requests_->paths.try_emplace(build_id).second) return;
  requests_->open.push_back(build_id);
  const auto start = [&] { std::thread([requests = requests_] { fetch_all(*requests); }).detach(); };
  if (requests_->open.size() == 1 && !try_to_start(start)) requests_->open.clear();
}

std::string Debuginfod::arrived(const std::string& build_id) const {
  const std::scoped_lock lock(requests_->mutex);
  const auto found = requests_->paths.find(build_id);
  return found != requests_->paths.end() ? found->second : "";
}

void Debuginfod::fetch_all(Requests& requests) {
  std::unique_lock lock(requests.mutex);
  for (; !requests.open.empty(); requests.open.pop_front()) {
    const std::string build_id = requests.open.front();
    lock.unlock();
    std::string path = download(build_id);
    lock.lock();
    requests.arrivals += path.empty() ? 0 : 1;
    requests.paths[build_id] = std::move(path);
  }
  requests.answered.notify_all();
}

size_t Debuginfod::arrivals() const {
  const std::scoped_lock lock(requests_->mutex);
  return requests_->arrivals;
}

bool Debuginfod::is_busy() const {
  const std::scoped_lock lock(requests_->mutex);
  return !requests_->open.empty();
}

void Debuginfod::wait_until(std::chrono::steady_clock::time_point deadline) const {
  std::unique_lock lock(requests_->mutex);
  requests_->answered.wait_until(lock, deadline, [this] { return requests_->open.empty(); });
}

}  // namespace nexus::collector
