// The processes that one collector serves: the one that started it, and those of its relatives by fork that have
// joined. Each has a session on a thread of its own. wire/family.h has the way in.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "collector/known_code.h"
#include "collector/listen/board.h"
#include "collector/session/link.h"
#include "collector/unwind/address_space.h"

namespace nexus::collector {

class Family {
 public:
  // Serves the process that started the collector, and ends the collector once nobody needs it.
  [[noreturn]] void run(Link& founder, ProcessFiles files, base::Descriptor trace);

 private:
  void open_to_children(const Host& founder);
  void accept_children();
  void serve_child(base::Descriptor connection, pid_t pid);
  [[nodiscard]] bool may_join(const Host& child, pid_t pid) const;
  bool enrol(wire::Header& header);
  void sign_off();

  KnownCode code_;
  std::unique_ptr<Board> board_;  // with `listen`
  wire::FamilyId id_{};
  std::string standing_;
  base::Descriptor socket_;

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t children_ = 0;  // that are being served
  uint64_t arrivals_ = 0;
};

}  // namespace nexus::collector
