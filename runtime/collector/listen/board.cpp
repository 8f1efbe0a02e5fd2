#include "collector/listen/board.h"

#include <malloc.h>

#include <thread>
#include <utility>

#include "base/system.h"

namespace nexus::collector {

Order::Order(Board& board, const Query& query, OnReply on_reply)
    : query(query),
      posted_ns(base::now_ns()),
      board_(board),
      answer_(std::make_shared<Answer>(query, board.symbolizer_)),
      on_reply_(std::move(on_reply)) {}

Order::~Order() {
  if (is_withdrawn) return;
  board_.add_task([answer = std::move(answer_), on_reply = std::move(on_reply_)]() mutable {
    on_reply(std::move(*std::exchange(answer, nullptr)).finish());
    // The allocator would keep what the largest answer has needed.
    malloc_trim(0);
  });
}

void Order::deliver(Part part) {
  if (is_withdrawn) return;
  board_.add_task([answer = answer_, kept = std::make_shared<Part>(std::move(part))] { answer->add(*kept); });
}

Board::Board(Symbolizer& symbolizer) : symbolizer_(symbolizer) {
  std::thread([this] { do_tasks(); }).detach();
}

std::weak_ptr<Order> Board::post(const Query& query, Order::OnReply on_reply) {
  const auto order = std::make_shared<Order>(*this, query, std::move(on_reply));
  const std::scoped_lock lock(seats_mutex_);
  std::erase_if(orders_, [](const std::weak_ptr<Order>& each) { return each.expired(); });
  orders_.push_back(order);
  if (query.kind == Query::Kind::Heap) {
    add_task([this, answer = order->answer_, glob = query.glob] {
      answer->add_of_ended_processes(bequests_.part_for(glob));
    });
  }
  for (Seat* seat : seats_) {
    // A session may be stuck in a write for any time.
    std::erase_if(seat->inbox_, [](const std::shared_ptr<Order>& each) { return each->is_withdrawn.load(); });
    seat->inbox_.push_back(order);
    seat->header_.doorbell.fetch_add(1);
    base::futex_wake(seat->header_.doorbell);
  }
  return order;
}

Board::Seat::Seat(Board& board, wire::Header& header) : board_(board), header_(header) {
  const std::scoped_lock lock(board.seats_mutex_);
  board.seats_.push_back(this);
  for (const std::weak_ptr<Order>& each : board.orders_) {
    const std::shared_ptr<Order> order = each.lock();
    if (order != nullptr && base::now_ns() < order->posted_ns + order->query.duration_ns)
      inbox_.push_back(order);
  }
}

Board::Seat::~Seat() {
  const std::scoped_lock lock(board_.seats_mutex_);
  std::erase(board_.seats_, this);
}

Orders Board::Seat::take_orders() {
  const std::scoped_lock lock(board_.seats_mutex_);
  return std::exchange(inbox_, {});
}

Orders Board::Seat::leave(Bequests bequest) {
  const std::scoped_lock lock(board_.seats_mutex_);
  std::erase(board_.seats_, this);
  board_.add_task([&all = board_.bequests_, bequest = std::move(bequest)] { all.add(bequest); });
  return std::exchange(inbox_, {});
}

void Board::add_task(std::function<void()> task) {
  const std::scoped_lock lock(tasks_mutex_);
  tasks_.push_back(std::move(task));
  has_task_.notify_one();
}

void Board::do_tasks() {
  for (;;) {
    std::unique_lock lock(tasks_mutex_);
    has_task_.wait(lock, [this] { return !tasks_.empty(); });
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace nexus::collector
