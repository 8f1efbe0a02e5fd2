// What `trace_keep` asks for. A keeper holds the events back, and lets only those of some spans of time into the file.
// A call that reaches beyond such a span is cut at its edge. Times are counts, unless their names say otherwise.
#pragma once

#include <map>

#include "collector/samples/call.h"
#include "collector/sinks/trace_history.h"

namespace nexus::collector {

class TraceKeeper {
 public:
  // Why the rings are being emptied.
  enum class Occasion : uint8_t { Routine, Flush, Exit, Death };
  using HasRoom = absl::FunctionRef<bool()>;

  // Beyond `most_bytes` of events, the oldest are given up.
  TraceKeeper(const CallClock& clock, TraceTracks& tracks, size_t most_bytes)
      : clock_(clock), tracks_(tracks), most_bytes_(most_bytes) {
    tracks.hide(0);
  }
  virtual ~TraceKeeper() = default;

  // These are the slow calls that have ended since the last time, and all calls with slower_than that are open.
  // `lost` more have ended, of which nothing is known.
  virtual void add_calls(std::span<const Call> /*calls*/, uint64_t /*lost*/) {}
  // The rings are about to be emptied, which gives all events from before `time`. The calls were listed after that too.
  virtual void begin_pass(Occasion occasion, uint64_t time) = 0;
  void add(size_t ring, std::span<const uint64_t> words, uint64_t now) { history_.add(ring, words, now); }
  // Writes what is known to be kept, once the rings are emptied. If `has_room` says no, it returns false and must be called again.
  virtual bool end_pass(HasRoom has_room) = 0;

  // The tracks that write the file.
  virtual TraceTracks& output() { return tracks_; }
  // For the line at exit: what the events are of.
  [[nodiscard]] virtual std::string describe() const = 0;

 protected:
  const CallClock& clock_;
  TraceTracks& tracks_;
  size_t most_bytes_;
  TraceHistory history_;
  uint64_t given_up_until_ = 0;  // for lack of memory
};

// Keeps what all threads have traced during slow calls. Once an open call is slow, its events are written as they come.
class SlowCallKeeper final : public TraceKeeper {
 public:
  using TraceKeeper::TraceKeeper;

  void add_calls(std::span<const Call> calls, uint64_t lost) override;
  void begin_pass(Occasion occasion, uint64_t time) override;
  bool end_pass(HasRoom has_room) override;
  [[nodiscard]] std::string describe() const override;

 private:
  [[nodiscard]] uint64_t start_of(const Call& call) const;
  bool write_span(uint64_t start, uint64_t end, HasRoom has_room);

  std::vector<Call> ended_;  // since the last pass began
  std::vector<Call> open_;
  std::multimap<uint64_t, uint64_t> spans_;  // from start to end, of what is still to be written
  uint64_t listed_until_ = 0;                // every call that began before this is known
  uint64_t decided_until_ = 0;               // none of those can still become slow
  uint64_t kept_until_ = 0;
  uint64_t slow_calls_ = 0;
  uint64_t lost_calls_ = 0;
  bool lacks_events_ = false;
};

// Keeps the last moments before each flush and before the end, and writes only then.
class LastMomentsKeeper final : public TraceKeeper {
 public:
  // `empty_file` returns false if the file can only be added to.
  LastMomentsKeeper(const CallClock& clock, TraceTracks& tracks, size_t most_bytes, uint64_t duration_ns,
                    std::function<bool()> empty_file)
      : TraceKeeper(clock, tracks, most_bytes),
        duration_ns_(duration_ns),
        duration_(clock.to_counts(duration_ns)),
        empty_file_(std::move(empty_file)) {}

  void begin_pass(Occasion occasion, uint64_t time) override;
  bool end_pass(HasRoom has_room) override;
  TraceTracks& output() override { return replay_ ? replay_->tracks : tracks_; }
  [[nodiscard]] std::string describe() const override;

 private:
  // The next flush may want the same events again, so copies are written.
  struct Replay {
    TraceHistory history;
    TraceTracks tracks;
    uint64_t start;
  };
  void forget_old_events();
  void begin_replay();

  uint64_t duration_ns_;
  uint64_t duration_;
  std::function<bool()> empty_file_;
  Occasion occasion_ = Occasion::Routine;
  uint64_t time_ = 0;
  uint64_t written_until_ = 0;
  uint64_t held_ = 0;  // the part of the duration that was in memory at the last replay
  std::unique_ptr<Replay> replay_;
  bool is_replaying_ = false;
};

}  // namespace nexus::collector
