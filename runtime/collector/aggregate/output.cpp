#include "collector/aggregate/output.h"

#include <absl/strings/str_cat.h>

#include <cmath>

#include "collector/system/log.h"

namespace nexus::collector {
namespace {

// A server that starts a thread per request would otherwise grow its profile forever.
constexpr size_t kLabelledThreads = 1024;
// So would one that makes a lock for each.
constexpr size_t kLabelledLocks = 1024;

void limit_names(absl::flat_hash_set<std::string>& known, std::string& name) {
  if (name.empty()) return;
  if (known.size() < kLabelledLocks) known.insert(name);
  if (!known.contains(name)) name = "[other]";
}

}  // namespace

void Output::admit(const Function& function) {
  functions_.push_back(&function);
  shows_holders_ |= function.info.locks != 0;
  measure_->admit(function.info);
  layout_ = measure_->layout();
  if (function.info.memory != 0 && heap_ == nullptr) heap_ = std::make_unique<HeapLedger>();
  if (heap_ != nullptr) HeapLedger::extend(layout_);
}

void Output::limit_threads(SampleKey& key, uint64_t value) {
  if (threads_.contains({key.tid, key.thread})) return;
  if (threads_.size() >= kLabelledThreads) {
    if (unlabelled_threads_.size() >= 8 * kLabelledThreads) unlabelled_threads_.clear();
    unlabelled_threads_[key.tid] += value;
    if (unlabelled_threads_[key.tid] < layout_.substantial || threads_.size() >= 2 * kLabelledThreads) {
      key.tid = 0;
      if (!thread_names_.contains(key.thread)) key.thread.clear();
      return;
    }
    unlabelled_threads_.erase(key.tid);
  }
  threads_.emplace(key.tid, key.thread);
  thread_names_.insert(key.thread);
}

void Output::add(SampleKey key, const Values& values) {
  const uint64_t value = values[layout_.default_type];
  total_ += value;
  if (key.relation == wire::Relation::Other) on_other_threads_ += value;
  limit_threads(key, value);
  // A program has only so many globals.
  if (key.contention.lock.starts_with("0x")) limit_names(lock_names_, key.contention.lock);
  limit_names(holder_names_, key.contention.holder);
  add_as_claimed(std::move(key), values);
}

void Output::add_as_claimed(SampleKey key, const Values& values) {
  key.contention.revise();
  if (!key.contention.premises.empty()) add_values(claimed_samples_[key], values);
  key.contention.premises.clear();
  add_values(new_samples_[std::move(key)], values);
  changed_ = true;
}

void Output::withdraw_refuted(Delta& delta) {
  for (const auto& [claimed, values] : std::exchange(claimed_samples_, {})) {
    SampleKey key = claimed;
    if (key.contention.revise()) {
      add_as_claimed(std::exchange(key, claimed), values);
      key.contention.premises.clear();
      add_values(delta.withdrawn_samples[std::move(key)], values);
    } else if (!key.contention.premises.empty()) {
      add_values(claimed_samples_[std::move(key)], values);
    }
  }
}

void Output::add_lost(uint64_t count) {
  lost_ += count;
  changed_ = true;
}

Delta Output::take_delta() {
  Delta delta;
  withdraw_refuted(delta);
  delta.spec = spec_;
  delta.changed = std::exchange(changed_, false);
  delta.new_samples = std::exchange(new_samples_, {});
  // The next delta is likely to have as many, and growing moves each key several times.
  new_samples_.reserve(delta.new_samples.size());
  delta.layout = layout_;
  delta.lost = lost_;
  delta.remarks = measure_->remarks();
  if (heap_ != nullptr) heap_->add_to(delta);
  std::vector<std::string>& notes = delta.remarks.notes;
  if (lost_ != 0) notes.push_back(counted(lost_, "sample") + " lost");
  if (on_other_threads_ > total_ / 4 && !spec_.is_internal) {
    const double share = static_cast<double>(on_other_threads_) / static_cast<double>(total_);
    notes.push_back(
        absl::StrCat(std::llround(100 * share), "% is on other threads, which threads=caller leaves out"));
  }
  return delta;
}

}  // namespace nexus::collector
