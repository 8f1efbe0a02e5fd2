#include "count/places.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include "ir/runtime_calls.h"

namespace nexus::plugin {
namespace {

using BlockSet = llvm::SmallSetVector<const llvm::BasicBlock*, 16>;

struct WeighedPlace {
  llvm::SmallVector<const llvm::DILocation*, 4> calls;  // the outermost first, and the place itself last
  double weight;
};

// The nearest of the blocks whose work may still be in the sum at `last`.
BlockSet blocks_in_sum(const llvm::BasicBlock& last, const Stretches& stretches) {
  constexpr size_t kMostBlocks = 48;
  BlockSet blocks;
  blocks.insert(&last);
  for (size_t next = 0; next < blocks.size(); ++next) {
    for (const llvm::BasicBlock* before : llvm::predecessors(blocks[next])) {
      if (!stretches.ends_flushed(*before) && blocks.size() < kMostBlocks) blocks.insert(before);
    }
  }
  return blocks;
}

// How often `block` runs for each run of the first of `blocks`.
double runs_in_sum(const llvm::BasicBlock& block, const BlockSet& blocks, const Stretches& stretches) {
  // Samples come mostly from loops that run longer than the compiler guesses.
  constexpr double kLongLoop = 8;
  const double runs = static_cast<double>(stretches.frequency(block)) /
                      static_cast<double>(std::max<uint64_t>(stretches.frequency(*blocks[0]), 1));
  const llvm::Loop* loop = stretches.loops().getLoopFor(&block);
  const bool repeats =
      loop != nullptr && blocks.contains(loop->getHeader()) && !stretches.ends_flushed(block) &&
      !stretches.ends_flushed(*loop->getHeader()) &&
      llvm::any_of(llvm::predecessors(loop->getHeader()), [&](const llvm::BasicBlock* latch) {
        return loop->contains(latch) && blocks.contains(latch) && !stretches.ends_flushed(*latch);
      });
  return repeats ? kLongLoop * runs : std::min(runs, 1.0);
}

std::vector<WeighedPlace> weigh_places(const BlockSet& blocks, const Stretches& stretches) {
  llvm::MapVector<const llvm::DILocation*, double> weights;
  for (const llvm::BasicBlock* block : blocks) {
    const double runs = runs_in_sum(*block, blocks, stretches);
    for (const llvm::Instruction& instruction : *block) {
      const llvm::DILocation* place = instruction.getDebugLoc().get();
      const uint64_t units = place != nullptr && place->getLine() != 0 ? stretches.units(instruction) : 0;
      if (units != 0) weights[place] += runs * static_cast<double>(units);
    }
  }
  std::vector<WeighedPlace> places;
  for (const auto& [place, weight] : weights) {
    WeighedPlace& weighed = places.emplace_back(WeighedPlace{{}, weight});
    for (const llvm::DILocation* call = place; call != nullptr; call = call->getInlinedAt())
      weighed.calls.push_back(call);
    std::ranges::reverse(weighed.calls);
  }
  return places;
}

// The key that has the most weight, and that weight. Null keys are left out.
template <class KeyOf>
auto heaviest(const std::vector<WeighedPlace>& places, KeyOf key_of) {
  using Key = decltype(key_of(places.front()));
  llvm::MapVector<Key, double> sums;
  std::pair<Key, double> best{nullptr, 0};
  for (const WeighedPlace& place : places) {
    const Key key = key_of(place);
    if (key == nullptr) continue;
    const double sum = sums[key] += place.weight;
    if (sum >= best.second) best = {key, sum};
  }
  return best;
}

}  // namespace

const llvm::DILocation* place_of_sum(const llvm::BasicBlock& block, const Stretches& stretches) {
  constexpr double kLeastShare = 0.75;
  if (block.getParent()->getSubprogram() == nullptr) return nullptr;
  std::vector<WeighedPlace> places = weigh_places(blocks_in_sum(block, stretches), stretches);
  if (places.empty()) return opening_location(*block.getParent()).get();
  double whole = 0;
  for (const WeighedPlace& place : places) whole += place.weight;
  for (size_t depth = 0;; ++depth) {
    const auto callee_of = [&](const WeighedPlace& place) -> const llvm::DISubprogram* {
      return depth + 1 < place.calls.size() ? place.calls[depth + 1]->getScope()->getSubprogram() : nullptr;
    };
    const auto callee = heaviest(places, callee_of);
    if (callee.first == nullptr || callee.second < kLeastShare * whole)
      return heaviest(places, [&](const WeighedPlace& place) { return place.calls[depth]; }).first;
    std::erase_if(places, [&](const WeighedPlace& place) { return callee_of(place) != callee.first; });
  }
}

}  // namespace nexus::plugin
