// Walks real chains of calls, with the probe's unwinder and with others, and checks what each of them saw.
#include <absl/debugging/stacktrace.h>
#include <benchmark/benchmark.h>

#include <algorithm>
#include <span>
#include <vector>

// --compare builds this against release 0.1.0 too.
#if __has_include("probe/signal_safe/unwinder.h")
#include "probe/signal_safe/unwinder.h"
#else
#include "probe/unwind/unwinder.h"
#endif

// libunwind's headers cannot be installed beside those of libc++.
extern "C" int unw_backtrace(void** frames, int capacity);

namespace {

using Frames = std::span<const uint64_t>;
// Returns `depth` return addresses, the first being its own. `room` holds one more.
using Walker = Frames (*)(uint64_t* room, size_t depth);

nexus::wire::RuleTable rules;
nexus::probe::OwnStack own_stack;

[[gnu::noinline]] Frames chase_pointers(uint64_t* room, size_t depth) {
  const auto* record = static_cast<const uint64_t*>(__builtin_frame_address(0));
  for (size_t i = 0; i < depth; ++i) {
    room[i] = record[1];
    record = reinterpret_cast<const uint64_t*>(record[0]);
  }
  return {room, depth};
}

// As the signal handler does it, with rules that the collector has already published.
[[gnu::noinline]] Frames with_nexus(uint64_t* room, size_t depth) {
  const auto* record = static_cast<const uint64_t*>(__builtin_frame_address(0));
  const nexus::wire::Registers start{record[1], reinterpret_cast<uint64_t>(record + 2), record[0], 0};
  nexus::probe::StackReader stack(own_stack, start.sp);
  nexus::probe::Unwinder unwinder(rules, stack, start);
  unwinder.walk(room, depth);
  return {room, unwinder.count()};
}

[[gnu::noinline]] Frames with_abseil(uint64_t* room, size_t depth) {
  return {room, static_cast<size_t>(
                    absl::GetStackTrace(reinterpret_cast<void**>(room), static_cast<int>(depth), 0))};
}

[[gnu::noinline]] Frames with_libunwind(uint64_t* room, size_t depth) {
  const int count = unw_backtrace(reinterpret_cast<void**>(room), static_cast<int>(depth) + 1);
  return {room + 1, static_cast<size_t>(count - 1)};
}

// Every walker is called from here, so all see the same frames.
[[gnu::noinline]] Frames walk(Walker walker, uint64_t* room, size_t depth) {
  const Frames frames = walker(room, depth);
  benchmark::ClobberMemory();
  return frames;
}

[[gnu::noinline]] void time_walks(benchmark::State& state, Walker walker) {
  const auto depth = static_cast<size_t>(state.range(0));
  std::vector<uint64_t> truth(depth + 1);
  std::vector<uint64_t> room(depth + 1);
  Frames seen;
  // The first walk of the loop learns the frames, since only the loop's own call has the right return address.
  bool is_known = false;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(is_known);
    seen = walk(is_known ? walker : chase_pointers, room.data(), depth);
    if (is_known) continue;
    truth.assign(seen.begin(), seen.end());
    for (const uint64_t key : truth) rules.publish_plain(key);
    is_known = true;
  }
  if (seen.size() != depth || !std::ranges::equal(seen, truth))
    state.SkipWithError("the walk missed the true frames");
}

// Each level is a function of its own, as in a real program.
template <int Levels>
[[gnu::noinline]] void descend(benchmark::State& state, Walker walker) {
  if constexpr (Levels == 0) {
    time_walks(state, walker);
  } else {
    descend<Levels - 1>(state, walker);
  }
  benchmark::DoNotOptimize(Levels);
}

template <Walker Walk>
void unwind(benchmark::State& state) {
  const auto top = reinterpret_cast<uint64_t>(__builtin_frame_address(0)) + 16;
  own_stack.reset(top, top, 0);
  descend<128>(state, Walk);
}

void at_depths(benchmark::internal::Benchmark* runs) {
  runs->Arg(5)->Arg(20)->Arg(128)->Iterations(20'000)->Repetitions(5);
}

BENCHMARK(unwind<chase_pointers>)->Name("chase")->Apply(at_depths);
BENCHMARK(unwind<with_nexus>)->Name("nexus")->Apply(at_depths);
BENCHMARK(unwind<with_abseil>)->Name("abseil")->Apply(at_depths);
BENCHMARK(unwind<with_libunwind>)->Name("libunwind")->Apply(at_depths);

}  // namespace

BENCHMARK_MAIN();
