// The processes that one collector serves: the one that started it, and those of its relatives by fork that have
// joined. Each has a session on a thread of its own. wire/family.h has the way in.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "collector/listen/request_queue.h"
#include "collector/listen/server.h"
#include "collector/session/link.h"
#include "collector/system/rights.h"
#include "collector/unwind/address_space.h"
#include "collector/unwind/known_code.h"

namespace nexus::collector {

class Family {
 public:
  // Serves the process that started the collector, and ends the collector once nobody needs it.
  [[noreturn]] void run(Link& founder, ProcessFiles files, base::Descriptor trace);

 private:
  void open_to_children(const Host& founder);
  void accept_children();
  void serve_child(base::Descriptor connection, pid_t pid, std::shared_ptr<void> starting);
  [[nodiscard]] bool may_join(const Host& child, pid_t pid) const;
  bool enrol(const Host& child);
  void add_member(uint32_t proc_pid);
  void sign_off(uint32_t proc_pid);

  KnownCode code_;
  std::unique_ptr<RequestQueue> requests_;  // with `listen`
  std::optional<Server> server_;
  const wire::Setup* founders_ = nullptr;
  std::string context_;
  Rights first_rights_ = own_rights();
  base::Descriptor socket_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<uint32_t> members_;  // that are being served, by their ids in /proc; the oldest first
  uint64_t arrivals_ = 0;
};

}  // namespace nexus::collector
