// One session's work for requests: it tells the probe what they want, and opens and closes their windows.
//
// A window's edges are turns in which the accounts are flushed. Only what a running thread has not been sampled
// for yet can fall on the wrong side, and none of that if sampling stops there.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "collector/accounting/time_measure.h"
#include "collector/listen/board.h"
#include "collector/listen/heap_windows.h"
#include "collector/listen/sites.h"
#include "collector/session/pipeline.h"
#include "collector/sinks/trace_drain.h"

namespace nexus::collector {

class Windows final : public Pipeline::Tap {
 public:
  Windows(Host& host, Board& board, const SamplingStatus& status, TraceDrain& traces,
          AddressSpace& addresses);

  struct Plan {
    bool wants_samples = false;  // after this turn
    bool has_edge = false;
    uint64_t longest_sleep_ns = UINT64_MAX;
  };
  // A turn starts with this, and ends with make_edges() once the sources have been read.
  Plan plan_turn(uint64_t now_ns);
  void add(const Samples& samples, uint64_t lost, const std::vector<HeapEvent>& heap) override;
  void make_edges();

  [[nodiscard]] bool counts_waits() const { return counts_waits_; }

  // The process is ending, and its open windows end with it.
  void close_all();

 private:
  enum class Stage : uint8_t {
    Asked,
    Opening,  // in this turn
    Open,
    LastLook,  // the watcher is to look at every thread once more
    Closing,   // in this turn
  };
  struct Entry {
    std::shared_ptr<Order> order;
    Stage stage = Stage::Asked;
    uint32_t ticket = 0;
    uint64_t until_ns = 0;  // when the stage ends at the latest
    uint64_t asked_at = 0;  // a count
    uint64_t opened_ns = 0;
    bool matches_site = false;
    std::unique_ptr<Window> window{};
  };

  bool take_orders(uint64_t now_ns);
  // Returns false if the entry is done.
  bool advance(Entry& entry, uint64_t now_ns);
  [[nodiscard]] bool has_answered(const Entry& entry) const;
  [[nodiscard]] std::optional<Part> obstacle_to(const Query& query);
  void open(Entry& entry);
  void close(Entry& entry);
  void publish_demand();
  uint32_t ring_bell();

  Host& host_;
  const SamplingStatus& status_;
  TraceDrain& traces_;
  const Binary* main_binary_;
  const uint64_t started_ns_;
  HeapWindows heap_;
  Sites sites_;
  std::optional<Board::Seat> seat_;
  std::array<std::optional<Entry>, wire::kMaxRequests> entries_;  // at the places of their globs
  std::array<std::string, wire::kMaxRequests> trace_globs_;       // as they are published
  uint32_t ticket_ = 0;
  uint32_t wall_call_ = 0;
  bool counts_waits_ = false;
};

}  // namespace nexus::collector
