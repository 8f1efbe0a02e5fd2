#include "count/places.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <functional>

#include "ir/runtime_calls.h"

namespace nexus::plugin {
namespace {

using BlockSet = llvm::SmallSetVector<const llvm::BasicBlock*, 16>;

constexpr size_t kMostBlocks = 48;

struct WeighedPlace {
  llvm::SmallVector<const llvm::DILocation*, 4> calls;  // the outermost first, and the place itself last
  double weight;
};

// The nearest of the blocks whose work may still be in the sum at `last`. With a loop, only its blocks follow `last`.
BlockSet blocks_in_sum(const llvm::BasicBlock& last, const Stretches& stretches,
                       const llvm::Loop* loop = nullptr) {
  BlockSet blocks;
  blocks.insert(&last);
  for (size_t next = 0; next < blocks.size(); ++next) {
    for (const llvm::BasicBlock* before : llvm::predecessors(blocks[next])) {
      if (!stretches.ends_flushed(*before) && blocks.size() < kMostBlocks &&
          (loop == nullptr || loop->contains(before)))
        blocks.insert(before);
    }
  }
  return blocks;
}

// The loop that `block` follows, or else the one that it is in.
const llvm::Loop* last_loop(const llvm::BasicBlock& block, const Stretches& stretches) {
  const llvm::BasicBlock* last = &block;
  for (const llvm::BasicBlock* before : llvm::predecessors(&block)) {
    const llvm::Loop* loop = stretches.loops().getLoopFor(before);
    if (loop != nullptr && !loop->contains(&block) && !stretches.ends_flushed(*before) &&
        stretches.of(block).front().flushes &&
        (last == &block || stretches.frequency(*before) > stretches.frequency(*last)))
      last = before;
  }
  return stretches.loops().getLoopFor(last);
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

std::vector<WeighedPlace> weigh_places(const BlockSet& blocks, const Stretches& stretches,
                                       llvm::function_ref<bool(const llvm::BasicBlock*)> is_wanted) {
  llvm::MapVector<const llvm::DILocation*, double> weights;
  for (const llvm::BasicBlock* block : llvm::make_filter_range(blocks, is_wanted)) {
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

// How many inlined calls all places are inside. It is 0 if `blocks` may lack some of the sum's.
size_t common_depth(const std::vector<WeighedPlace>& places, const BlockSet& blocks) {
  if (places.empty() || blocks.size() == kMostBlocks) return 0;
  const auto function_at = [](const WeighedPlace& place, size_t depth) -> const llvm::DISubprogram* {
    return depth < place.calls.size() ? place.calls[depth]->getScope()->getSubprogram() : nullptr;
  };
  for (size_t depth = 0;; ++depth) {
    const llvm::DISubprogram* callee = function_at(places.front(), depth + 1);
    const auto is_inside = [&](const WeighedPlace& place) { return function_at(place, depth + 1) == callee; };
    if (callee == nullptr || !llvm::all_of(places, is_inside)) return depth;
  }
}

// Null if there are no places.
const llvm::DILocation* heaviest_line(const std::vector<WeighedPlace>& places, size_t depth) {
  llvm::DenseMap<const llvm::DILocation*, double> sums;
  std::pair<const llvm::DILocation*, double> best{nullptr, 0};
  for (const WeighedPlace& place : places) {
    const double sum = sums[place.calls[depth]] += place.weight;
    if (sum >= best.second) best = {place.calls[depth], sum};
  }
  return best.first;
}

}  // namespace

Places places_of_sum(const llvm::BasicBlock& block, const Stretches& stretches) {
  if (block.getParent()->getSubprogram() == nullptr) return {};
  const BlockSet blocks = blocks_in_sum(block, stretches);
  const auto all = weigh_places(blocks, stretches, [](const llvm::BasicBlock*) { return true; });
  if (all.empty()) return {.rest = opening_location(*block.getParent()).get()};
  const size_t depth = common_depth(all, blocks);
  const Places whole{.rest = heaviest_line(all, depth)};
  const llvm::Loop* loop = last_loop(block, stretches);
  if (loop == nullptr) return whole;

  const BlockSet loop_blocks = blocks_in_sum(block, stretches, loop);
  const auto is_in_loop = [&](const llvm::BasicBlock* each) { return loop->contains(each); };
  const auto in_loop = weigh_places(loop_blocks, stretches, is_in_loop);
  const size_t loop_depth = common_depth(in_loop, loop_blocks);
  if (loop_depth <= depth) return whole;
  const llvm::DILocation* rest =
      heaviest_line(weigh_places(blocks, stretches, std::not_fn(is_in_loop)), depth);
  return {.rest = rest != nullptr ? rest : whole.rest,
          .loop = loop,
          .in_loop = heaviest_line(in_loop, loop_depth)};
}

}  // namespace nexus::plugin
