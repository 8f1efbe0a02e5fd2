#include "report/flame_boxes.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "profile/holders.h"

namespace nexus::report {
namespace {

struct Stack {
  std::vector<uint32_t> frames;
  int64_t value = 0;
  bool blocked = false;
};

std::vector<Stack> sorted_stacks(const profile::Profile& profile, const profile::FrameTable& table) {
  std::vector<Stack> stacks;
  for (const profile::Sample& sample : profile.samples) {
    if (sample.values[profile.default_type] == 0) continue;
    Stack& stack = stacks.emplace_back();
    table.frames_of(sample, stack.frames);
    stack.value = sample.values[profile.default_type];
    stack.blocked = is_blocked(profile.label_sets[sample.label_set]);
  }
  const auto name_of = [&](uint32_t frame) { return table.frames()[frame].name; };
  // A stack goes after the longer ones that it starts, which leaves a function's own time at its right end.
  std::sort(stacks.begin(), stacks.end(), [&](const Stack& a, const Stack& b) {
    const auto [in_a, in_b] =
        std::mismatch(a.frames.begin(), a.frames.end(), b.frames.begin(), b.frames.end(),
                      [&](uint32_t x, uint32_t y) { return name_of(x) == name_of(y); });
    return in_a != a.frames.end() &&
           (in_b == b.frames.end() || table.names()[name_of(*in_a)] < table.names()[name_of(*in_b)]);
  });
  return stacks;
}

// Takes boxes as they close, each after its callees, and keeps those that are wide enough alone or together.
class WideBoxes {
 public:
  explicit WideBoxes(double smallest) : smallest_(smallest) {}

  void add(const FlameBox& box) {
    end_run(box.depth + 1);
    if (static_cast<double>(box.width) >= smallest_) {
      end_run(box.depth);
      boxes_.push_back(box);
      return;
    }
    if (runs_.size() <= box.depth) runs_.resize(box.depth + 1);
    FlameBox& run = runs_[box.depth];
    if (run.members++ == 0)
      run = {
          .depth = box.depth, .start = box.start, .inlined = false, .is_holder = box.is_holder, .members = 1};
    run.width += box.width;
    run.value += box.value;
    run.blocked += box.blocked;
  }

  std::vector<FlameBox> finish(const FlameBox& root) && {
    end_run(1);
    boxes_.insert(boxes_.begin(), root);
    return std::move(boxes_);
  }

 private:
  void end_run(size_t depth) {
    if (depth >= runs_.size()) return;
    const FlameBox run = std::exchange(runs_[depth], {});
    if (run.members != 0 && static_cast<double>(run.width) >= smallest_) boxes_.push_back(run);
  }

  double smallest_;
  std::vector<FlameBox> boxes_;
  std::vector<FlameBox> runs_;  // by depth, the narrow boxes since the last wide one
};

}  // namespace

std::vector<FlameBox> flame_boxes(const profile::Profile& profile, const profile::FrameTable& table,
                                  double smallest_share) {
  const std::vector<Stack> stacks = sorted_stacks(profile, table);
  double total = 0;
  for (const Stack& stack : stacks) total += static_cast<double>(std::abs(stack.value));

  WideBoxes boxes(smallest_share * total);
  std::vector<FlameBox> open = {{.inlined = false}};
  const auto close_beyond = [&](size_t depth) {
    for (; open.size() > depth + 1; open.pop_back()) boxes.add(open.back());
  };
  for (const Stack& stack : stacks) {
    for (uint32_t depth = 1; depth <= stack.frames.size(); ++depth) {
      const profile::Frame& frame = table.frames()[stack.frames[depth - 1]];
      if (depth == open.size() || open[depth].frame->name != frame.name) {
        close_beyond(depth - 1);
        const bool is_holder =
            open.back().is_holder || profile::leads_to_other_thread(table.names()[frame.name]);
        open.push_back({.frame = &frame, .depth = depth, .start = open[0].width, .is_holder = is_holder});
      }
      open[depth].inlined &= frame.inlined;
    }
    close_beyond(stack.frames.size());
    for (FlameBox& box : open) {
      box.width += std::abs(stack.value);
      box.value += stack.value;
      box.blocked += stack.blocked ? stack.value : 0;
    }
  }
  close_beyond(0);
  return std::move(boxes).finish(open[0]);
}

}  // namespace nexus::report
