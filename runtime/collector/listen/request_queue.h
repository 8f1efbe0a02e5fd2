// Carries HTTP requests from the server to the sessions, and their parts back. Neither side ever waits for the other.
#pragma once

#include "collector/listen/answer.h"
#include "collector/process/shared_memory.h"
#include "collector/system/worker.h"

namespace nexus::collector {

// A request that is being served. Each session that works on it holds it, and the reply is made once the last has let go.
class Request {
 public:
  using OnReply = std::function<void(Reply)>;
  Request(const Query& query, Symbolizer& symbolizer, Worker& worker, OnReply on_reply)
      : query(query),
        answer_(std::make_shared<Answer>(query, symbolizer)),
        worker_(worker),
        on_reply_(std::move(on_reply)) {}
  ~Request();

  void deliver(Part part);

  const Query query;
  const uint64_t posted_ns = base::now_ns();
  std::atomic<bool> is_withdrawn = false;  // the client has gone
  std::atomic<size_t> trace_bytes = 0;     // of all processes

 private:
  friend class RequestQueue;
  std::shared_ptr<Answer> answer_;  // only the worker's tasks use it
  Worker& worker_;
  OnReply on_reply_;
};
using Requests = std::vector<std::shared_ptr<Request>>;

// It must last until the collector ends.
class RequestQueue {
 public:
  // Starts the thread that names addresses and makes replies.
  explicit RequestQueue(Symbolizer& symbolizer) : symbolizer_(symbolizer) { worker_.start(); }

  // `on_reply` is called on that thread.
  std::weak_ptr<Request> post(const Query& query, Request::OnReply on_reply);

  // A session's end of the queue. It gets the requests that are under way, and each new one, for which the doorbell rings.
  class Inbox {
   public:
    Inbox(RequestQueue& queue, const SharedMemory& memory);
    ~Inbox();
    Inbox(const Inbox&) = delete;
    Inbox& operator=(const Inbox&) = delete;

    Requests take();
    // The process has ended. Later requests for totals get what it has allocated, which scrapers must not see fall.
    void close(SumTable allocated);

   private:
    friend class RequestQueue;
    RequestQueue& queue_;
    const SharedMemory& memory_;
    Requests requests_;
  };

 private:
  Symbolizer& symbolizer_;
  Sums of_ended_processes_;  // only the worker's tasks use them
  std::mutex mutex_;
  std::vector<Inbox*> inboxes_;
  std::vector<std::weak_ptr<Request>> under_way_;
  Worker worker_;
};

}  // namespace nexus::collector
