// The CPU time of threads that are too brief for their own samples to stand for them.
//
// A thread that runs for a quarter of a tick meets one with a chance of one in four. Billed by its own clock, that
// sample would be too light, and the other three threads would have no stack. So such threads pay their clocks into a
// pool, and their samples share it by the time that each stands for on average. The total stays exact, and the shares
// are right over many threads.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "collector/samples/sample.h"

namespace nexus::collector {

// The functions that some time is billed to if no stack is found for it.
using Owners = std::vector<std::pair<uint32_t, wire::Relation>>;
Owners owners_of(const Scopes& scopes);

class Pool {
 public:
  enum class Occasion : uint8_t {
    Census,  // the pool may wait for more samples
    Flush,   // it pays what it can
    End,     // it keeps nothing
  };

  enum class Kind : uint8_t {
    Armed,  // any sample may get any of the time
    Found,  // time is known to be that of its owners, and the samples have been counted already
  };
  explicit Pool(Kind kind = Kind::Armed) : kind_(kind) {}

  void add_time(const Owners& owners, uint64_t ns);
  // `is_unbiased` for a sample that could have fallen anywhere in its thread's life with equal chance.
  void add_claim(Context context, uint64_t weight_ns, bool is_unbiased);

  void pay(uint64_t time_ns, uint64_t tick_ns, Occasion occasion, Samples& samples);
  [[nodiscard]] bool is_empty() const { return claims_.empty() && time_.empty() && earlier_.empty(); }

 private:
  struct Claim {
    Context context;
    uint64_t weight_ns;
    bool is_unbiased;
    uint64_t paid_ns = 0;
  };
  // Shares out as much of `ns` as these claims can stand for, and returns the rest.
  static uint64_t share(uint64_t ns, const std::vector<Claim*>& claims);
  template <class Predicate>
  std::vector<Claim*> claims_that(Predicate predicate);
  void pay_claims(uint64_t tick_ns, Samples& samples, uint64_t observations);

  Kind kind_;
  std::map<Owners, uint64_t> time_;
  std::vector<Claim> claims_;
  std::vector<Claim> earlier_;  // some of those that were paid last time
  uint64_t paid_at_ns_ = 0;
};

}  // namespace nexus::collector
