// Fetches debug files from the servers in DEBUGINFOD_URLS, on a thread that the program never waits for.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

namespace nexus::collector {

class Debuginfod {
 public:
  // How long a profile waits for its files, once its program has ended.
  static constexpr std::chrono::minutes kPatience{2};

  Debuginfod();

  // Each file is asked for once, and none if the variable is not set.
  void ask_for(const std::string& build_id);
  // The path of the debug file, or empty if it has not arrived.
  [[nodiscard]] std::string arrived(const std::string& build_id) const;
  // How many files have arrived.
  [[nodiscard]] size_t arrivals() const;
  [[nodiscard]] bool is_busy() const;
  // Returns when every request has its answer, or at the deadline.
  void wait_until(std::chrono::steady_clock::time_point deadline) const;

 private:
  struct Requests;
  static void fetch_all(Requests& requests);

  std::shared_ptr<Requests> requests_;  // the thread cannot be stopped, so it may outlive this object
};

}  // namespace nexus::collector
