#include "profile/slow_calls.h"

#include <algorithm>
#include <map>

#include "profile/label_names.h"
#include "profile/sample_sums.h"

namespace nexus::profile {
namespace {

// Null if `calls` does not have the function that the labels name.
const std::vector<SlowCall>* slowest_for(const std::vector<Label>& labels,
                                         const std::vector<CallStats>& calls) {
  static const std::vector<SlowCall> none;
  const Label* function = find_label(labels, "function");
  const auto stats =
      function != nullptr ? std::ranges::find(calls, function->text, &CallStats::function) : calls.end();
  if (stats == calls.end()) return nullptr;
  const std::optional<Timing>& timing = stats->timing;
  return timing ? &timing->slowest : &none;
}

// It is 0 for a call that is not among them.
int64_t rank_of(int64_t start_ns, const std::vector<SlowCall>* slowest) {
  if (slowest == nullptr) return 0;
  const auto found = std::ranges::find(*slowest, start_ns, &SlowCall::start_ns);
  return found == slowest->end() ? 0 : found - slowest->begin() + 1;
}

Label number_label(std::string_view key, int64_t number) {
  return {.key = std::string(key), .text = "", .number = number, .unit = ""};
}

// Whether the labels had a start.
bool label_call_by_rank(std::vector<Label>& labels, const std::vector<CallStats>& calls) {
  const auto label = std::ranges::find(labels, kCallStartLabel, &Label::key);
  if (label == labels.end()) return false;
  const int64_t rank = rank_of(label->number.value_or(0), slowest_for(labels, calls));
  *label = number_label(kCallLabel, rank);
  if (rank == 0) labels.erase(label);
  return true;
}

}  // namespace

void label_call_by_start(std::vector<Label>& labels, const std::vector<CallStats>& calls,
                         const std::vector<CallStats>& sum) {
  const auto label = std::ranges::find(labels, kCallLabel, &Label::key);
  const std::vector<SlowCall>* slowest = label != labels.end() ? slowest_for(labels, calls) : nullptr;
  if (slowest == nullptr) return;
  const int64_t rank = label->number.value_or(0);
  const SlowCall* call =
      rank >= 1 && rank <= std::ssize(*slowest) ? &(*slowest)[static_cast<size_t>(rank - 1)] : nullptr;
  if (call != nullptr && rank_of(call->start_ns, slowest_for(labels, sum)) != 0) {
    *label = number_label(kCallStartLabel, call->start_ns);
  } else {
    labels.erase(label);
  }
}

void rank_slow_calls(Profile& profile) {
  bool had_starts = false;
  for (std::vector<Label>& labels : profile.label_sets)
    had_starts |= label_call_by_rank(labels, profile.calls);
  if (!had_starts) return;

  // Samples that have lost their label may now be the same as others.
  std::map<std::vector<Label>, uint32_t> first_equal;
  std::vector<uint32_t> new_sets;
  new_sets.reserve(profile.label_sets.size());
  for (const std::vector<Label>& labels : profile.label_sets)
    new_sets.push_back(first_equal.try_emplace(labels, new_sets.size()).first->second);
  SampleSums sums;
  for (Sample& sample : profile.samples) {
    sample.label_set = new_sets[sample.label_set];
    sums.add(sample);
  }
  profile.samples = std::move(sums).take();
}

}  // namespace nexus::profile
