#include "collector/listen/request_queue.h"

#include <malloc.h>

namespace nexus::collector {

Request::~Request() {
  if (is_withdrawn) return;
  worker_.post([answer = std::move(answer_), on_reply = std::move(on_reply_)]() mutable {
    on_reply(std::move(*std::exchange(answer, nullptr)).finish());
    // The allocator would keep what the largest answer has needed.
    malloc_trim(0);
  });
}

void Request::deliver(Part part) {
  if (!is_withdrawn)
    worker_.post([answer = answer_, part = std::move(part)]() mutable { answer->add(part); });
}

std::weak_ptr<Request> RequestQueue::post(const Query& query, Request::OnReply on_reply) {
  const auto request = std::make_shared<Request>(query, symbolizer_, worker_, std::move(on_reply));
  const std::scoped_lock lock(mutex_);
  std::erase_if(under_way_, [](const std::weak_ptr<Request>& each) { return each.expired(); });
  under_way_.push_back(request);
  if (query.duration_ns == 0)
    worker_.post(
        [this, answer = request->answer_] { answer->add_of_ended_processes(of_ended_processes_.table()); });
  for (Inbox* inbox : inboxes_) {
    // A session may be stuck for any time.
    std::erase_if(inbox->requests_,
                  [](const std::shared_ptr<Request>& each) { return each->is_withdrawn.load(); });
    inbox->requests_.push_back(request);
    inbox->memory_.ring_doorbell();
  }
  return request;
}

RequestQueue::Inbox::Inbox(RequestQueue& queue, const SharedMemory& memory) : queue_(queue), memory_(memory) {
  const std::scoped_lock lock(queue.mutex_);
  queue.inboxes_.push_back(this);
  for (const std::weak_ptr<Request>& each : queue.under_way_) {
    const std::shared_ptr<Request> request = each.lock();
    if (request != nullptr && base::now_ns() < request->posted_ns + request->query.duration_ns)
      requests_.push_back(request);
  }
}

RequestQueue::Inbox::~Inbox() {
  const std::scoped_lock lock(queue_.mutex_);
  std::erase(queue_.inboxes_, this);
}

Requests RequestQueue::Inbox::take() {
  const std::scoped_lock lock(queue_.mutex_);
  return std::exchange(requests_, {});
}

void RequestQueue::Inbox::close(SumTable allocated) {
  // Nothing of it is in use any more.
  for (profile::Sample& row : allocated.rows) row.values = {row.values[0], row.values[1], 0, 0};
  const std::scoped_lock lock(queue_.mutex_);
  std::erase(queue_.inboxes_, this);
  queue_.worker_.post([&all = queue_.of_ended_processes_, allocated = std::move(allocated)]() mutable {
    all.add(std::move(allocated));
    all.keep_within_budget();
  });
}

}  // namespace nexus::collector
