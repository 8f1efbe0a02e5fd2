// The HTTP server of `listen`. It has one thread, which waits for no client and for no session.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "collector/listen/connections.h"
#include "collector/listen/handover.h"
#include "collector/listen/listener.h"
#include "collector/listen/request_queue.h"

struct bufferevent;
struct event;
struct event_base;
struct evhttp;
struct evhttp_bound_socket;

namespace nexus::collector {

// It must last until the collector ends.
class Server {
 public:
  // Clients can connect once this returns, or else one line says why not.
  Server(const wire::Setup& setup, RequestQueue& requests);

  // Gives up the address, and lets clients take their last replies for a moment.
  void end();
  void add_heir(uint32_t proc_pid) { handover_.add_heir(proc_pid); }

 private:
  bool try_to_listen(bool is_last_try);
  void announce() const;
  bool await_address();
  void run();
  void on_wake();
  void on_handover();
  void give_up_address();
  [[nodiscard]] bool is_own_user(std::optional<uid_t> user) const;
  void adopt_new_clients();
  void sweep();
  void on_request(evhttp_request* request);
  void post(evhttp_request* request, const Query& query);

  const wire::Setup setup_;
  RequestQueue& requests_;
  Listener listener_;
  Handover handover_;
  bool has_failed_ = false;

  event_base* events_ = nullptr;
  evhttp* http_ = nullptr;
  evhttp_bound_socket* bound_ = nullptr;
  event* adoption_ = nullptr;
  event* sweeper_ = nullptr;
  event* handing_over_ = nullptr;
  std::vector<bufferevent*> new_clients_;
  Connections connections_;

  // Other threads leave their news here, and write to `wake_`.
  base::Descriptor wake_;
  std::mutex mutex_;
  std::vector<std::pair<ino_t, Reply>> replies_;
  std::atomic<uint64_t> end_by_ns_ = 0;

  std::thread thread_;
};

}  // namespace nexus::collector
