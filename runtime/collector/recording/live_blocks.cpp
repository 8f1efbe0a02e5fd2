#include "collector/recording/live_blocks.h"

#include <algorithm>
#include <utility>

namespace nexus::collector {
namespace {

constexpr size_t kMostResized = 4096;
constexpr size_t kSmallTable = 1024;

}  // namespace

// Objects are rounded at random, so that their sum is right on average.
HeapAmount LiveBlocks::amount_of(const wire::HeapEvent& allocation) {
  if (allocation.size == 0) return {allocation.weight, 0};
  const bool rounds_up = random_() % allocation.size < allocation.weight % allocation.size;
  return {(allocation.weight / allocation.size) + (rounds_up ? 1 : 0), allocation.weight};
}

void LiveBlocks::add(const wire::HeapEvent& event) {
  // Samples are densest at the start, and the table must not keep the size that it had then.
  if (blocks_.capacity() > kSmallTable && blocks_.size() < blocks_.capacity() / 8) blocks_.rehash(0);
  switch (event.kind) {
    case wire::HeapEventKind::Allocation:
      // The block that was here before has been freed in a way that no hook sees.
      release(event.address);
      blocks_[event.address].amount = amount_of(event);
      return;
    case wire::HeapEventKind::Free:
      release(event.address);
      return;
    case wire::HeapEventKind::Resize:
      return begin_resize(event);
    case wire::HeapEventKind::ResizeFailed:
      return restore(event);
    case wire::HeapEventKind::Gap:
      return write_off_all();
    case wire::HeapEventKind::Work:
      return;
  }
}

void LiveBlocks::bill(uint64_t address, Recording& recording, Selection::Choice choice) {
  Block& block = blocks_.at(address);
  if (choice.awaited.empty())
    return block.claims.push_back({&recording, recording.allocate(std::move(choice.key), block.amount), 0});
  held_.emplace(++events_, Held{&recording, std::move(choice), address, block.amount});
  block.claims.push_back({&recording, nullptr, events_});
}

LiveBlocks::Block LiveBlocks::release(uint64_t address) {
  auto node = blocks_.extract(address);
  if (node.empty()) return {};
  for (const Claim& claim : node.mapped().claims) {
    if (claim.row != nullptr) claim.recording->heap().release(*claim.row, node.mapped().amount);
    if (const auto held = held_.find(claim.held_as); held != held_.end()) held->second.freed_at = ++events_;
  }
  return std::move(node.mapped());
}

void LiveBlocks::begin_resize(const wire::HeapEvent& event) {
  // Most of these are of threads that have ended.
  if (resized_.size() >= kMostResized)
    absl::erase_if(resized_,
                   [&](const auto& entry) { return resizes_ - entry.second.number >= kMostResized / 2; });
  resized_[event.thread()] = {event.address, ++resizes_, release(event.address)};
}

void LiveBlocks::restore(const wire::HeapEvent& event) {
  auto node = resized_.extract(event.thread());
  if (node.empty() || node.mapped().address != event.address || blocks_.contains(event.address)) return;
  const Block& block = blocks_[event.address] = std::move(node.mapped().block);
  for (const Claim& claim : block.claims) {
    if (claim.row != nullptr) claim.recording->heap().acquire(*claim.row, block.amount);
    if (const auto held = held_.find(claim.held_as); held != held_.end()) held->second.freed_at = 0;
  }
}

void LiveBlocks::write_off_all() {
  for (const auto& [address, block] : std::exchange(blocks_, {})) {
    for (const Claim& claim : block.claims) {
      if (claim.row != nullptr) claim.recording->heap().write_off(*claim.row, block.amount);
      if (const auto held = held_.find(claim.held_as); held != held_.end()) held->second.freed_at = ++events_;
    }
  }
}

// Allocations and frees are played back in their order, which the peak depends on.
void LiveBlocks::bill_kept(const PendingCalls& calls) {
  if (kept_calls_ == calls.kept_so_far()) return;
  kept_calls_ = calls.kept_so_far();
  std::map<uint64_t, std::pair<Claim, HeapAmount>> frees;
  const auto release_until = [&](uint64_t event) {
    for (; !frees.empty() && frees.begin()->first < event; frees.erase(frees.begin())) {
      const auto& [claim, amount] = frees.begin()->second;
      claim.recording->heap().release(*claim.row, amount);
    }
  };
  for (auto entry = held_.begin(); entry != held_.end();) {
    if (!calls.is_any_kept(entry->second.choice.awaited)) {
      ++entry;
      continue;
    }
    Held& held = entry->second;
    release_until(entry->first);
    const Claim claim{held.recording, held.recording->allocate(std::move(held.choice.key), held.amount), 0};
    if (held.freed_at != 0) {
      frees.try_emplace(held.freed_at, claim, held.amount);
    } else {
      *std::ranges::find(blocks_.at(held.address).claims, entry->first, &Claim::held_as) = claim;
    }
    entry = held_.erase(entry);
  }
  release_until(UINT64_MAX);
}

uint64_t LiveBlocks::make_room(const absl::flat_hash_set<CallId>& open) {
  if (!is_crowded()) return 0;
  // A fast call sends no word. Those that are not open may still be suspended, so the latest stay.
  for (auto entry = held_.begin(); entry != held_.end() && held_.size() > kMostHeld / 2;) {
    const bool is_open =
        std::ranges::any_of(entry->second.choice.awaited, [&](CallId call) { return open.contains(call); });
    entry = is_open ? std::next(entry) : held_.erase(entry);
  }
  uint64_t lost = 0;
  for (; held_.size() > 8 * kMostHeld; ++lost) held_.erase(held_.begin());
  return lost;
}

void LiveBlocks::forget(const Recording& recording) {
  const auto is_its = [&](const Claim& claim) { return claim.recording == &recording; };
  const auto drop_claims = [&](Block& block) {
    block.claims.erase(std::remove_if(block.claims.begin(), block.claims.end(), is_its), block.claims.end());
  };
  for (auto& [address, block] : blocks_) drop_claims(block);
  for (auto& [thread, resized] : resized_) drop_claims(resized.block);
  std::erase_if(held_, [&](const auto& entry) { return entry.second.recording == &recording; });
}

}  // namespace nexus::collector
