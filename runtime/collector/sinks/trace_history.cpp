#include "collector/sinks/trace_history.h"

#include <algorithm>

namespace nexus::collector {
namespace {

// Returns 0 for a word that has no time, such as a note.
uint64_t count_in(uint64_t word, uint64_t now) {
  const bool has_time = wire::kind_of(word) <= wire::EventKind::Resume && (word & wire::kCountMask) != 0;
  return has_time ? wire::count_of(word, now) : 0;
}

}  // namespace

void TraceHistory::add(size_t ring, std::span<const uint64_t> words, uint64_t now) {
  if (ring >= rings_.size()) rings_.resize(ring + 1);
  Chunk chunk{std::make_shared<const std::vector<uint64_t>>(words.begin(), words.end()), 0, now};
  for (size_t i = words.size(); i != 0 && chunk.last == 0; --i) chunk.last = count_in(words[i - 1], now);
  latest_ = std::max(latest_, chunk.last);
  bytes_ += chunk.bytes();
  rings_[ring].push_back(std::move(chunk));
}

bool TraceHistory::release(uint64_t until, TraceTracks& tracks, absl::FunctionRef<bool()> has_room) {
  for (size_t ring = 0; ring < rings_.size(); ++ring) {
    for (std::deque<Chunk>& chunks = rings_[ring]; !chunks.empty(); chunks.pop_front()) {
      Chunk& chunk = chunks.front();
      const std::span<const uint64_t> left = std::span(*chunk.words).subspan(chunk.released);
      const auto is_late = [&](uint64_t word) { return count_in(word, chunk.now) >= until; };
      const auto end = chunk.last < until ? left.end() : std::ranges::find_if(left, is_late);
      if (end != left.begin()) {
        if (!has_room()) return false;
        tracks.convert(ring, {left.begin(), end}, chunk.now);
        chunk.released += static_cast<size_t>(end - left.begin());
      }
      if (end != left.end()) break;
      bytes_ -= chunk.bytes();
    }
  }
  return true;
}

uint64_t TraceHistory::end_of_oldest() const {
  uint64_t end = UINT64_MAX;
  for (const std::deque<Chunk>& chunks : rings_) {
    if (!chunks.empty()) end = std::min(end, chunks.front().last + 1);
  }
  return end;
}

}  // namespace nexus::collector
