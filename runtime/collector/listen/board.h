// Carries requests from the server to the sessions, and their parts back. Neither side ever waits for the other.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "collector/listen/answer.h"
#include "collector/listen/bequests.h"
#include "wire/header.h"

namespace nexus::collector {

class Board;

// A request that is being served. Each session that works on it holds it, and the reply is made once the last has let go.
class Order {
 public:
  using OnReply = std::function<void(Reply)>;
  Order(Board& board, const Query& query, OnReply on_reply);
  ~Order();
  Order(const Order&) = delete;
  Order& operator=(const Order&) = delete;

  void deliver(Part part);

  const Query query;
  const uint64_t posted_ns;
  std::atomic<bool> is_withdrawn = false;  // the client has gone
  std::atomic<size_t> trace_bytes = 0;     // of all processes

 private:
  friend class Board;
  Board& board_;
  std::shared_ptr<Answer> answer_;
  OnReply on_reply_;
};
using Orders = std::vector<std::shared_ptr<Order>>;

// It must last until the collector ends.
class Board {
 public:
  // Starts the thread that names addresses and makes replies.
  explicit Board(Symbolizer& symbolizer);

  // `on_reply` is called on that thread.
  std::weak_ptr<Order> post(const Query& query, Order::OnReply on_reply);

  // A session's place. It gets the orders that are under way, and each new one, for which the doorbell rings.
  class Seat {
   public:
    Seat(Board& board, wire::Header& header);
    ~Seat();
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;

    Orders take_orders();
    // Later orders get the bequest in place of the session. Returns the earlier ones that it has not taken.
    Orders leave(Bequests bequest);

   private:
    friend class Board;
    Board& board_;
    wire::Header& header_;
    Orders inbox_;
  };

 private:
  friend class Order;
  void add_task(std::function<void()> task);
  void do_tasks();

  Symbolizer& symbolizer_;
  Bequests bequests_;  // only tasks use them
  std::mutex seats_mutex_;
  std::vector<Seat*> seats_;
  std::vector<std::weak_ptr<Order>> orders_;

  std::mutex tasks_mutex_;
  std::condition_variable has_task_;
  std::deque<std::function<void()>> tasks_;
};

}  // namespace nexus::collector
