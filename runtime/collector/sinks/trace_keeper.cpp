#include "collector/sinks/trace_keeper.h"

#include "base/units.h"
#include "collector/accounting/arithmetic.h"
#include "collector/system/log.h"

namespace nexus::collector {

void SlowCallKeeper::add_calls(std::span<const Call> calls, uint64_t lost) {
  lost_calls_ += lost;
  open_.clear();
  for (const Call& call : calls) (call.is_open ? open_ : ended_).push_back(call);
}

// A call's times have been rounded to nanoseconds.
uint64_t SlowCallKeeper::start_of(const Call& call) const {
  return clock_.to_counts(above(call.span.from_ns, 1));
}

void SlowCallKeeper::begin_pass(Occasion occasion, uint64_t time) {
  // A thread may lose its CPU between reading the clock for a call and showing that the call is open.
  constexpr uint64_t kLagNs = 10 * base::kMillisecond;
  const bool ends = occasion >= Occasion::Exit;
  listed_until_ = ends ? UINT64_MAX : above(time, occasion == Occasion::Flush ? 0 : clock_.to_counts(kLagNs));
  decided_until_ = listed_until_;
  slow_calls_ += ended_.size();
  for (const Call& call : std::exchange(ended_, {}))
    spans_.emplace(start_of(call), clock_.to_counts(call.span.until_ns + 2));
  for (const Call& call : open_) {
    if (!call.is_slow && !ends) decided_until_ = std::min(decided_until_, start_of(call));
    if (call.is_slow && start_of(call) < listed_until_) spans_.emplace(start_of(call), listed_until_);
  }
}

bool SlowCallKeeper::write_span(uint64_t start, uint64_t end, HasRoom has_room) {
  if (start > kept_until_) {
    tracks_.hide(kept_until_);
    if (!history_.release(start, tracks_, has_room)) return false;
    lacks_events_ |= start < given_up_until_;
    kept_until_ = std::max(start, given_up_until_);
  }
  tracks_.show(kept_until_);
  if (!history_.release(end, tracks_, has_room)) return false;
  kept_until_ = std::max(kept_until_, end);
  return true;
}

bool SlowCallKeeper::end_pass(HasRoom has_room) {
  for (uint64_t until = decided_until_;;) {
    for (auto span = spans_.begin(); span != spans_.end() && span->first <= std::max(until, kept_until_);) {
      if (!write_span(span->first, span->second, has_room)) return false;
      span = spans_.erase(span);
    }
    if (until > kept_until_) {
      tracks_.hide(kept_until_);
      if (!history_.release(until, tracks_, has_room)) return false;
    }
    const uint64_t oldest = history_.end_of_oldest();
    if (history_.bytes() <= most_bytes_ || oldest <= until || oldest > listed_until_) return true;
    // The spans up to there are written first.
    until = given_up_until_ = oldest;
  }
}

std::string SlowCallKeeper::describe() const {
  const auto count = slow_calls_ + static_cast<uint64_t>(std::ranges::count_if(open_, &Call::is_slow));
  if (count + lost_calls_ == 0) return ", since no call has reached a slower_than";
  return " during " + counted(count, "slow call") +
         (lost_calls_ != 0
              ? "; " + counted(lost_calls_, "slow call") + (lost_calls_ == 1 ? " is" : " are") + " missing"
              : "") +
         (lacks_events_ ? "; the first events of some did not fit into memory; lower slower_than" : "");
}

void LastMomentsKeeper::begin_pass(Occasion occasion, uint64_t time) {
  // After an exit, others may already be reading the file.
  occasion_ = written_until_ == UINT64_MAX ? Occasion::Routine : occasion;
  time_ = time;
}

void LastMomentsKeeper::forget_old_events() {
  const auto always = [] { return true; };
  history_.release(above(std::min(history_.latest(), time_), duration_), tracks_, always);
  while (history_.bytes() > most_bytes_)
    history_.release(given_up_until_ = history_.end_of_oldest(), tracks_, always);
}

void LastMomentsKeeper::begin_replay() {
  // A death shows only after the core has been dumped, which can take any time.
  const uint64_t end = occasion_ == Occasion::Death ? history_.latest() : time_;
  held_ = std::min(duration_, above(end, given_up_until_));
  const bool is_emptied = written_until_ != 0 && empty_file_();
  replay_ = std::make_unique<Replay>(
      Replay{history_, tracks_, std::max(above(end, held_), is_emptied ? 0 : written_until_)});
  if (is_emptied) replay_->tracks.repeat_definitions();
  written_until_ = occasion_ == Occasion::Flush ? end : UINT64_MAX;
}

bool LastMomentsKeeper::end_pass(HasRoom has_room) {
  forget_old_events();
  if (occasion_ == Occasion::Routine) return true;
  if (!is_replaying_) begin_replay();
  is_replaying_ = true;
  auto& [history, tracks, start] = *replay_;
  if (!history.release(start, tracks, has_room)) return false;
  tracks.show(start);
  if (!history.release(written_until_, tracks, has_room)) return false;
  if (occasion_ == Occasion::Flush) tracks.hide(written_until_);
  history = {};
  is_replaying_ = false;
  return true;
}

std::string LastMomentsKeeper::describe() const {
  base::Text<64> text;
  base::append_duration(text, held_ == duration_ ? duration_ns_ : clock_.to_ns(held_));
  return " of the last " + std::string(text.view()) +
         (held_ < duration_ ? ", since no more fit into memory" : "");
}

}  // namespace nexus::collector
