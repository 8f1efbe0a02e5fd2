#include "cli/stragglers.h"

#include "cli/console.h"

namespace nexus::cli {
namespace {

using namespace std::chrono_literals;

// The program's own collector is done by then.
constexpr auto kMoment = 500ms;
constexpr auto kShortWait = 5s;
constexpr auto kLongWait = 60s;
// A program with fewer samples than this has done nothing but start others.
constexpr int64_t kFewSamples = 10;

int64_t count_samples(const RunFolder& folder) {
  if (!folder.has_profiles()) return 0;
  const absl::StatusOr<profile::Profile> sum = folder.read_sum();
  return sum.ok() ? profile::total_of(*sum, 0) : 0;
}

}  // namespace

int wait_for_stragglers(Foreground& foreground, const RunFolder& folder, RunMessages& messages,
                        std::chrono::nanoseconds window) {
  const auto start = std::chrono::steady_clock::now();
  const auto are_running = [&] { return foreground.has_orphans() || folder.has_collectors(); };
  const auto wait_until = [&](std::chrono::nanoseconds limit) {
    return foreground.wait_while([&] {
      messages.relay();
      const bool window_is_over = window != 0s && limit > kShortWait && folder.window_has_ended();
      return are_running() && !window_is_over && std::chrono::steady_clock::now() - start < limit;
    });
  };
  if (const int signal = wait_until(kMoment); signal != 0 || !are_running()) return signal;
  const int64_t earlier_samples = count_samples(folder);
  note("waiting for the processes that the program has left running; Ctrl-C ends the wait");
  int signal = wait_until(window + kShortWait);
  if (signal == 0 && window == 0s && are_running()) {
    const int64_t samples = count_samples(folder);
    if (samples < kFewSamples || samples > 2 * earlier_samples) signal = wait_until(kLongWait);
  }
  if (are_running() && !folder.window_has_ended())
    note(
        "some processes are still running, and the profile ends here; --duration sets how long to sample "
        "them");
  return signal;
}

}  // namespace nexus::cli
