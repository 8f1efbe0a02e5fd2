// What one process records for one request, from the moment that the probe is ready for it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>

#include "collector/listen/answer.h"
#include "collector/samples/sample.h"

namespace nexus::collector {

class Window {
 public:
  virtual ~Window() = default;

  virtual void add(const Samples& /*samples*/, uint64_t /*lost*/) {}
  // Whether it must end before its time.
  virtual bool is_full() { return false; }
  // The caller adds the process and the times.
  virtual Part finish() = 0;
};

// The annotated functions that a request has named with `function`.
class FunctionChoice {
 public:
  FunctionChoice(const Host& host, std::string glob) : host_(host), glob_(std::move(glob)) {}

  bool includes(const Function& function);
  // The thread's innermost call of such a function, be it its own or carried. Null if it is in none.
  const Scope* innermost(const Scopes& scopes);
  // Without a glob, a request also wants what is in no call.
  [[nodiscard]] bool wants_all() const { return glob_.empty(); }

  // The key that a sample has in a window, or none if it is not wanted there. Its function is a copy in `part`.
  std::optional<SampleKey> key_of(const Sample& sample, Part& part);
  // Turns `part` into a refusal if no function that the process has called has such a name.
  void check(Part& part);

 private:
  const Host& host_;
  std::string glob_;
  absl::flat_hash_map<const Function*, bool> verdicts_;
};

}  // namespace nexus::collector
