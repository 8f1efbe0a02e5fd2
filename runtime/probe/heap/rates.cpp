#include "probe/heap/rates.h"

#include <algorithm>
#include <utility>

#include "probe/core/clock.h"
#include "probe/core/thread.h"

namespace nexus::probe {
namespace {

// With memory=on the interval is this part of the bytes so far. A caller with a tenth of them then has 400 samples or
// more, however many bytes that is, and the number of samples grows only with their logarithm.
constexpr uint64_t kIntervalsPerFile = 4096;
constexpr uint64_t kFinestInterval = 128;
// From here on sampling costs next to nothing, and a coarser interval would hide what is in use.
constexpr uint64_t kCoarseInterval = 512 << 10;
// But a program that allocates tens of gigabytes a second would then wait for the collector. So while samples come faster
// than this, the interval may double for each kBacklogPerDoubling that they are ahead. It does so four times at most,
// since only the next sample can make it fine again.
constexpr uint64_t kTimePerSample = 50'000;
constexpr uint64_t kBacklogPerDoubling = 50'000'000;

constinit std::atomic<HeapFile*> first_listed{nullptr};
// An upper bound on the listed files' rates, so that threads need not walk the list.
constinit std::atomic<uint64_t> finest_listed{0};

void find_finest_listed() {
  // A file that starts meanwhile has made the bound larger or left it, and then starts the search again.
  for (uint64_t epoch = 0; epoch != heap_epoch.load();) {
    epoch = heap_epoch.load();
    uint64_t finest = 0;
    for (const HeapFile* file = first_listed.load(); file != nullptr; file = file->next_listed)
      finest = std::max(finest, file->rate.load(std::memory_order_relaxed));
    finest_listed.store(finest);
  }
}

void restart(HeapFile& file) {
  file.bytes.store(0);
  file.rate.store(rate_for(file.interval != 0 ? file.interval : kFinestInterval));
}

uint64_t coarsest_interval(HeapFile& file) {
  const uint64_t now_ns = counts_to_ns(count_in_handler());
  const uint64_t until_ns =
      std::max(file.busy_until_ns.load(std::memory_order_relaxed), now_ns) + kTimePerSample;
  constexpr uint64_t kLongestBacklog = 4 * kBacklogPerDoubling;
  const uint64_t backlog_ns = std::min(until_ns - now_ns, kLongestBacklog);
  file.busy_until_ns.store(now_ns + backlog_ns, std::memory_order_relaxed);
  return kCoarseInterval << (backlog_ns / kBacklogPerDoubling);
}

void announce_rates() {
  heap_epoch.fetch_add(1);
  find_finest_listed();
  // Now the threads can be told.
  heap_epoch.fetch_add(1);
  for_each_thread([](Thread& thread) { thread.heap.interrupt(); });
}

}  // namespace

constinit std::atomic<uint64_t> heap_epoch{1};
constinit HeapFile served_heap{};

void start_heap_file(HeapFile& file, bool wants_all_threads) {
  if (std::exchange(file.generation, program.generation) != program.generation) restart(file);
  if (wants_all_threads && !std::exchange(file.is_listed, true)) {
    file.next_listed = first_listed.load();
    first_listed.store(&file);
  }
  announce_rates();
}

void restart_served_heap() {
  restart(served_heap);
  announce_rates();
}

void add_sampled_bytes(HeapFile& file, uint64_t bytes) {
  if (file.interval != 0) return;
  const uint64_t interval =
      (file.bytes.fetch_add(bytes, std::memory_order_relaxed) + bytes) / kIntervalsPerFile;
  const uint64_t rate = rate_for(interval < kCoarseInterval ? std::max(interval, kFinestInterval)
                                                            : std::min(interval, coarsest_interval(file)));
  const uint64_t before = file.rate.exchange(rate);
  if (file.is_listed && rate != before &&
      std::max(rate, before) >= finest_listed.load(std::memory_order_relaxed))
    find_finest_listed();
}

uint64_t finest_outside_rate() {
  return std::max(finest_listed.load(std::memory_order_relaxed),
                  serves_allocations() ? served_heap.rate.load(std::memory_order_relaxed) : 0);
}

}  // namespace nexus::probe
