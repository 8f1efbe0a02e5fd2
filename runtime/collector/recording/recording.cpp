#include "collector/recording/recording.h"

#include "collector/recording/function_names.h"
#include "collector/system/log.h"
#include "profile/holders.h"
#include "profile/label_names.h"
#include "profile/outer_labels.h"
#include "profile/slow_calls.h"
#include "profile/thread_state.h"

namespace nexus::collector {
namespace {

constexpr const char* kRootNames[] = {"",       "[truncated]", "[incomplete]", "[unsampled]",
                                      "[lost]", "[loading]",   "[kernel]",     "[unsampled]"};
using profile::kWaitingForCpu;

using Ranks =
    absl::flat_hash_map<std::pair<std::string, uint64_t>, int64_t>;  // by function and id; 1 is the slowest

// Gives functions their names, and calls their ranks. A call that has no rank loses its label.
void finish_labels(Labels& labels, const absl::flat_hash_map<int64_t, std::string>& names, const Ranks& ranks,
                   bool is_wall) {
  const bool lacks_state = is_wall && profile::find_label(labels, "state") == nullptr;
  for (profile::Label& label : labels) {
    if (label.key == "function" && label.number)
      label.text = names.at(std::exchange(label.number, std::nullopt).value_or(0));
    if (const size_t mark = label.key.find(profile::kFunctionIndexMark); mark != std::string::npos)
      label.key = label.key.substr(0, mark) + names.at(std::stoll(label.key.substr(mark + 1)));
  }
  if (const auto call = std::ranges::find(labels, profile::kCallLabel, &profile::Label::key);
      call != labels.end()) {
    const auto rank = ranks.find({labels.front().text, call->number.value_or(0)});
    labels.erase(call);
    if (rank != ranks.end()) labels.push_back({std::string(profile::kCallLabel), {}, rank->second, {}});
  }
  if (lacks_state) labels.push_back({"state", "running", std::nullopt, {}});
}

void keep_types(std::vector<profile::Sample>& rows, const std::vector<ValueType>& types) {
  for (profile::Sample& row : rows) {
    for (size_t place = 0; place < types.size(); ++place) row.values[place] = row.values[types[place]];
    row.values.resize(types.size());
  }
  std::erase_if(rows, [](const profile::Sample& row) { return row.is_empty(); });
}

// Gives the spans their times since the epoch. It returns the coverage, as far as the spans widen it at its end.
profile::Timeline place_spans(std::vector<profile::Sample>& rows, const Coverage& coverage) {
  const int64_t start_ns = std::clamp<int64_t>(coverage.start_ns, 0, profile::kLatestTimeNs);
  const auto placed = [&](int64_t ns) {
    return std::clamp(ns + coverage.epoch_offset_ns, start_ns, profile::kLatestTimeNs);
  };
  int64_t end_ns = start_ns + std::clamp<int64_t>(coverage.duration_ns, 0, profile::kLatestTimeNs - start_ns);
  for (profile::Sample& row : rows) {
    for (profile::Span& span : row.spans) {
      span = {placed(span.start_ns), placed(span.end_ns), span.weight_ns};
      end_ns = std::max(end_ns, span.end_ns);
    }
  }
  return {{start_ns, end_ns}};
}

// Only the calls tell whether the program counts its work.
std::vector<ValueType> types_of(const Selection& selection, const Coverage& coverage) {
  std::vector<ValueType> types = selection.types();
  if (std::ranges::any_of(coverage.calls, [](const auto& calls) { return calls.second.work.has_value(); }))
    types.push_back(kWork);
  return types;
}

}  // namespace

Recording::Recording(Selection selection, uint64_t from_ns, Sink sink, TimeMeasure measure,
                     PerfMap& generated, const Wakers& wakers)
    : selection_(std::move(selection)),
      span_{from_ns, UINT64_MAX},
      sink_(std::move(sink)),
      measure_(std::move(measure)),
      generated_(generated),
      wakers_(wakers) {
  measure_.ask_for(selection_.options().hz);
}

void Recording::admit(const Function& function) {
  selection_.admit(function);
  measure_.ask_for(selection_.options().hz);
}

Values Recording::weigh(const Sample& sample) {
  // The part of a value that lies before a moment. Two recordings that meet at that moment round alike.
  const auto before = [span = sample.span](uint64_t value, uint64_t time_ns) -> uint64_t {
    if (time_ns > span.until_ns) return value;
    if (time_ns <= span.from_ns) return 0;
    return static_cast<uint64_t>(__uint128_t{value} * (time_ns - span.from_ns) /
                                 (span.until_ns - span.from_ns));
  };
  Values values = sample.values;
  for (uint64_t& value : values) value = before(value, span_.until_ns) - before(value, span_.from_ns);
  if (values[kTime] == 0) return values;
  first_ns_ = std::min(first_ns_, sample.span.from_ns);
  measure_.weigh(sample, values);
  return values;
}

void Recording::add_frames(const Stack& stack, std::vector<uint32_t>& frames) {
  for (const Frame& frame : stack.frames) {
    // Generated code may give way to other code, so it is named as it is met.
    frames.push_back(frame.binary != nullptr
                         ? sums_.frame_index(frame)
                         : sums_.frame_index({frame, std::string(generated_.find(frame.address))}));
  }
}

// The leaf comes first. Below a wait come its holders and wakers, so that is the leaf of the last of those.
std::vector<uint32_t> Recording::frames_of(const RowKey& key) {
  const Stack& stack = *key.stack;
  std::vector<uint32_t> frames;
  frames.reserve(stack.frames.size());
  const auto mark = [&](std::string_view name) {
    frames.push_back(sums_.frame_index({.name = std::string(name)}));
  };
  const auto mark_root = [&](const Stack& of) { mark(kRootNames[static_cast<size_t>(of.root)]); };
  if (key.contention.is_deadlock) mark(profile::kDeadlock);
  for (auto holder = key.contention.chain.rbegin(); holder != key.contention.chain.rend(); ++holder) {
    if (holder->waits_for_cpu || holder->stack.is_stopped)
      mark(holder->waits_for_cpu ? kWaitingForCpu : "[stopped]");
    add_frames(holder->stack, frames);
    if (holder->stack.root != Stack::Root::None && !(holder->waits_for_cpu && holder->stack.frames.empty()))
      mark_root(holder->stack);
    mark(holder->is_waker ? profile::kWokenBy : profile::kHeldBy);
  }
  const bool waits_for_cpu = key.activity == Activity::WaitingForCpu;
  if (key.activity == Activity::Suspended) mark(profile::kSuspended);
  if (waits_for_cpu || stack.is_stopped) mark(waits_for_cpu ? kWaitingForCpu : "[stopped]");
  add_frames(stack, frames);
  if (stack.root == Stack::Root::None) return frames;

  // The annotated function is somewhere in the part that the stack lacks. Time without any stack is still that
  // function's, so its marker goes below it.
  const bool has_stack = stack.root < Stack::Root::Unsampled;
  if (stack.root == Stack::Root::UnsampledKernel) mark("[kernel]");
  if (!has_stack && !waits_for_cpu) mark_root(stack);
  if (key.inside != nullptr)
    frames.push_back(sums_.frame_index({{}, key.inside->name, key.inside->symbol, true}));
  if (has_stack) mark_root(stack);
  return frames;
}

uint32_t Recording::add_row(RowKey key, Amount amount) {
  const Values& values = amount.values;
  const auto add_label = [&](std::string_view name, const std::string& text) {
    if (!text.empty()) key.labels.push_back({std::string(name), text, std::nullopt, {}});
  };
  add_label(profile::kLockLabel, key.contention.lock);
  add_label(profile::kHolderLabel, key.contention.holder);
  add_label(profile::kWakerLabel, key.contention.waker);
  if (selection_.options().omits_times != 0) amount.spans.clear();
  if (!sums_.has(key.labels)) limits_.apply(key.labels, values[kTime]);
  return sums_.add({frames_of(key),
                    {values.begin(), values.end()},
                    sums_.label_set_index(key.labels),
                    std::move(amount.spans)});
}

void Recording::add(RowKey key, Amount amount) {
  const uint64_t observations = std::exchange(amount.values[kObservations], 0);
  if (key.activity == Activity::Running && key.stack->root < Stack::Root::Unsampled)
    measure_.count_kept(observations, amount.values[kTime]);
  for (profile::Span& span : amount.spans) {
    for (int64_t* ns : {&span.start_ns, &span.end_ns})
      *ns =
          static_cast<int64_t>(std::min(std::max(static_cast<uint64_t>(*ns), span_.from_ns), span_.until_ns));
  }
  has_changed_ = true;
  if (key.contention.revise()) key.wake = nullptr;
  if (key.wake != nullptr && wakers_.is_settled(*key.wake)) {
    for (auto& [part_key, part] : divide_by_waker(key, amount)) add(std::move(part_key), std::move(part));
  } else if (key.wake == nullptr && key.contention.premises.empty()) {
    add_row(std::move(key), std::move(amount));
  } else {
    claimed_[std::move(key)].add(amount);
  }
}

Recording::Rows Recording::divide_by_waker(const RowKey& key, const Amount& amount) {
  if (key.wake == nullptr) return {{key, amount}};
  Rows rows;
  for (Wakers::Part& part : wakers_.divide(*key.wake, key.contention, amount)) {
    measure_.note_chain(part.contention, part.amount.values[kTime]);
    rows.emplace_back(RowKey{key.stack, key.labels, key.activity, key.inside, std::move(part.contention)},
                      std::move(part.amount));
  }
  return rows;
}

Sums::RowHandle Recording::allocate(RowKey key, HeapAmount amount) {
  Values values{};
  values[kAllocatedObjects] = amount.objects;
  values[kAllocatedBytes] = amount.bytes;
  const uint32_t row = add_row(std::move(key), {values});
  heap_.acquire(row, amount);
  return sums_.handle_of(row);
}

void Recording::add_lost(uint64_t count) {
  lost_ += count;
  has_changed_ = true;
}

void Recording::settle_claims() {
  const auto is_settled = [](const Contention::Premise& premise) {
    return *premise.claim != HoldClaim::Open;
  };
  Rows settled;
  absl::erase_if(claimed_, [&](const auto& entry) {
    const RowKey& key = entry.first;
    const bool has_news = std::ranges::any_of(key.contention.premises, is_settled) ||
                          (key.wake != nullptr && wakers_.is_settled(*key.wake));
    if (has_news) settled.emplace_back(entry);
    return has_news;
  });
  for (auto& [key, amount] : settled) add(std::move(key), std::move(amount));
}

// A snapshot shows them as far as they are known.
Recording::Rows Recording::unsettled_rows() {
  settle_claims();
  Rows rows;
  for (const auto& [key, amount] : claimed_)
    std::ranges::move(divide_by_waker(key, amount), std::back_inserter(rows));
  for (auto& [key, amount] : rows) key.contention.revise();
  return rows;
}

void Recording::keep_within_budget() {
  settle_claims();
  // A rewrite takes time in proportion to the rows.
  if (calls_.forget(sums_, 256 + (sums_.table().rows.size() / 32)) || sums_.keep_within_budget())
    heap_.find_changed_rows();
  sums_.bound_spans([this] { return slow_calls_ ? slow_calls_() : std::vector<profile::Interval>(); });
}

bool Recording::take_has_changed() {
  settle_claims();
  const bool heap_has_changed = heap_.take_has_changed();
  return std::exchange(has_changed_, false) || heap_has_changed;
}

Recording::Baseline Recording::baseline() {
  Baseline rows;
  for (uint32_t row = 0; row < sums_.table().rows.size(); ++row)
    rows.emplace_back(sums_.handle_of(row), sums_.values_of(row));
  return rows;
}

Remarks Recording::remarks() const {
  Remarks remarks = selection_.types().front() == kSampleCount ? measure_.remarks() : Remarks();
  heap_.add_notes(remarks.notes);
  if (lost_ != 0) remarks.notes.push_back(counted(lost_, "sample") + " lost");
  if (sums_.has_merged())
    remarks.notes.emplace_back(
        "there were too many distinct stacks, so [merged] stands for frames of the lightest");
  return remarks;
}

Snapshot Recording::snapshot(const Coverage& coverage, const Baseline& baseline) {
  const Rows unsettled = unsettled_rows();
  Snapshot snapshot{{}, {}, remarks()};
  profile::Profile& header = snapshot.header;
  const std::vector<ValueType> types = types_of(selection_, coverage);
  const bool is_wall = selection_.options().wall != 0;
  const bool has_time = types.front() == kSampleCount;
  for (const ValueType type : types)
    header.sample_types.push_back(
        {type == kTime && is_wall ? "wall" : kValueNames[type].type, kValueNames[type].unit});
  header.default_type = 1;
  // Scrapers know memory by this period, which is Go's.
  header.period_type = has_time ? header.sample_types[1] : profile::ValueType{"space", "bytes"};
  header.period = has_time ? static_cast<int64_t>(measure_.period_ns()) : 1;
  if (has_time) header.sampling = {snapshot.remarks.rate_hz, lost_};
  header.time_ns = coverage.start_ns;
  header.duration_ns = coverage.duration_ns;

  // A function may get a namesake long after its first samples.
  const FunctionNames namesakes = has_time ? names_of_namesakes(selection_.functions()) : FunctionNames();
  absl::flat_hash_map<int64_t, std::string> names;
  for (const Function* function : selection_.functions())
    names[function->index] = namesakes.contains(function) ? namesakes.at(function) : function->name;
  profile::CallsByFunction calls;
  for (auto [function, stats] : coverage.calls) {
    if (!names.contains(function->index) || stats.calls == 0) continue;
    stats.function = names[function->index];
    calls.add(stats);
  }
  header.calls = std::move(calls).take();
  Ranks ranks;
  absl::flat_hash_set<uint64_t> wanted(coverage.open_calls.begin(), coverage.open_calls.end());
  for (const profile::CallStats& stats : header.calls) {
    if (!stats.timing) continue;
    for (int64_t rank = 0; const profile::SlowCall& call : stats.timing->slowest) {
      ranks[{stats.function, call.id}] = ++rank;
      wanted.insert(call.id);
    }
  }
  calls_.note_wanted(sums_.table(), wanted);
  if (calls_.forget(sums_, 0)) heap_.find_changed_rows();

  sums_.name_generated_code(generated_);
  std::vector<std::pair<uint32_t, const Amount*>> claimed;
  for (const auto& [key, amount] : unsettled) claimed.emplace_back(add_row(key, {}), &amount);
  SumTable& table = snapshot.sums = sums_.table();
  for (const auto& [row, amount] : claimed) {
    std::ranges::transform(amount->values, table.rows[row].values, table.rows[row].values.begin(),
                           std::plus<int64_t>());
    add_spans(table.rows[row].spans, amount->spans);
  }
  for (const auto& [row, values] : baseline)
    std::ranges::transform(table.rows[*row].values, values, table.rows[*row].values.begin(), std::minus());
  keep_types(table.rows, types);
  if (has_time && selection_.options().omits_times == 0) {
    header.timeline = place_spans(table.rows, coverage);
  } else {
    for (profile::Sample& row : table.rows) row.spans.clear();
  }
  for (Labels& labels : table.label_sets) finish_labels(labels, names, ranks, is_wall);
  return snapshot;
}

}  // namespace nexus::collector
