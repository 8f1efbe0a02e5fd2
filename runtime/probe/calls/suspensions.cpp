#include "probe/calls/suspensions.h"

#include <utility>

#include "probe/calls/label_keys.h"
#include "probe/core/clock.h"
#include "probe/core/demand.h"
#include "probe/scopes/call_labels.h"
#include "probe/scopes/durations.h"

namespace nexus::probe {
namespace {

using wire::Stopwatch;

uint64_t in_window(uint64_t count) {
  return window->is_set ? wire::count_in_window(shared(), program.setup, count) : count;
}

template <class Change>
void change_wait(CoroutineLink& link, Change change, uint64_t now) {
  std::atomic<Stopwatch>& waited = link.entry->waited;
  const uint64_t count = wire::sampled_count(shared(), in_window(now));
  waited.store((waited.load(std::memory_order_relaxed).*change)(count), std::memory_order_relaxed);
}

}  // namespace

Suspensions::Suspensions(const nexus_site& site, ProfiledCall& call) : call_(call) {
  if ((site.flags & NEXUS_SITE_AWAITS) == 0) return;
  place_ = &reinterpret_cast<nexus_coroutine_call&>(call).private3;
  first_ = reinterpret_cast<CoroutineLink*>(*place_);
  began_before_fork_ = first_ != nullptr && (process().pid == 0 || first_->generation != program.generation);
  if (!began_before_fork_) return;
  first_ = nullptr;
  *place_ = 0;
}

CoroutineLink* Suspensions::add_link(Thread& thread, const Function& function, uint64_t now) {
  CoroutineLink* link = thread.coroutines.take(thread.slot);
  if (link == nullptr) return nullptr;
  link->address = 0;
  link->generation = program.generation;
  link->next = first_ != nullptr ? std::exchange(first_->next, link) : nullptr;
  wire::CoroutineEntry& entry = *link->entry;
  entry.duration.store(Stopwatch::running_since(call_.id), std::memory_order_relaxed);
  entry.waited.store(Stopwatch::stopped_at(0), std::memory_order_relaxed);
  entry.address.store(0, std::memory_order_relaxed);
  entry.function = function.index;
  entry.tid = thread.tid;
  entry.thread = thread.name;
  entry.is_first = static_cast<uint8_t>(first_ == nullptr);
  entry.labels.store(0, std::memory_order_relaxed);
  entry.has_ended.store(0, std::memory_order_relaxed);
  // A call that is not timed has no id of its own.
  entry.call.store(function.info.timed != 0 ? call_.id : now, std::memory_order_release);
  return link;
}

CoroutineLink* Suspensions::find_link(uint64_t address) const {
  CoroutineLink* link = first_;
  while (link != nullptr && link->address != address && link->address != 0) link = link->next;
  return link;
}

void Suspensions::suspend(Thread& thread, const Function& function, uint64_t now, uint64_t address,
                          bool may_take_entries, wire::LabelsHandle labels) {
  const bool counts_wait = function.info.wall != 0 && address != 0;
  if (place_ == nullptr || (function.info.timed == 0 && !counts_wait)) return;
  const bool has_samples = was_sampled(thread);
  if (first_ == nullptr && may_take_entries) first_ = add_link(thread, function, now);
  CoroutineLink* link = nullptr;
  if (first_ != nullptr) {
    *place_ = reinterpret_cast<uint64_t>(first_);
    first_->was_sampled = has_samples;
    first_->entry->duration.store(
        address != 0 ? Stopwatch::running_since(call_.start) : Stopwatch::stopped_at(since(call_.start, now)),
        std::memory_order_relaxed);
    link = counts_wait ? find_link(address) : nullptr;
    if (counts_wait && link == nullptr && may_take_entries) link = add_link(thread, function, now);
    first_->waiting = link;
    const wire::LabelSetId set = labels != 0 ? label_set_of(labels_at(labels)) : 0;
    first_->entry->labels.store(set, std::memory_order_relaxed);
    if (link != nullptr) link->entry->labels.store(set, std::memory_order_relaxed);
  }
  if (link != nullptr) {
    link->entry->address.store(link->address = address, std::memory_order_relaxed);
    change_wait(*link, &Stopwatch::started, now);
  } else if (counts_wait && thread.outlet.ring.ring() != nullptr) {
    thread.outlet.ring.count_loss();
  }
}

void Suspensions::resume(uint64_t now) {
  if (first_ == nullptr) return;
  first_->resumed_at = now;
  first_->entry->duration.store(Stopwatch::running_since(call_.start), std::memory_order_relaxed);
  // A call that is not timed has read no clock.
  if (first_->waiting != nullptr)
    change_wait(*first_->waiting, &Stopwatch::stopped, now > 1 ? now : read_count());
  first_->waiting = nullptr;
}

bool Suspensions::was_sampled(Thread& thread) const {
  if (first_ != nullptr) return first_->was_sampled || was_sampled_since(thread, first_->resumed_at);
  return was_sampled_since(thread, call_.id);
}

void Suspensions::end(bool is_kept) {
  if (first_ == nullptr) return;
  *place_ = 0;
  for (CoroutineLink* link = std::exchange(first_, nullptr); link != nullptr;) {
    if (is_kept && link->address != 0) {
      link->entry->has_ended.store(1, std::memory_order_release);
    } else {
      link->entry->call.store(0, std::memory_order_release);
    }
    std::exchange(link, link->next)->is_held.store(false, std::memory_order_release);
  }
}

void pause_waits(wire::Header& header, bool is_paused) {
  const uint64_t now = in_window(read_count());
  Stopwatch time = header.time_paused.load();
  while (!header.time_paused.compare_exchange_weak(time, is_paused ? time.started(now) : time.stopped(now))) {
  }
}

}  // namespace nexus::probe
