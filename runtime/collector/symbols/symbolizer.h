#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <atomic>
#include <cstdint>
#include <ctime>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "collector/symbols/debuginfod.h"
#include "collector/symbols/frame.h"
#include "collector/symbols/module_names.h"

namespace nexus::collector {

// Names the addresses of binaries, and remembers the answers. A thread must hold its lock to use it.
class Symbolizer {
 public:
  void lock();
  void unlock();
  // The CPU clock of the thread that has the lock, or 0. It tells those who wait whether that is stuck.
  [[nodiscard]] uint64_t holders_cpu_ns() const;

  // The innermost inlined function first. The frame must have a binary.
  const std::vector<SourceLine>& lines_at(const Frame& frame);
  // To be called before a run of lookups. It takes in new debug files.
  void refresh();
  // Grows whenever addresses of binaries may have better names than lines_at has given.
  [[nodiscard]] size_t revision() const { return revision_; }
  [[nodiscard]] const Debuginfod& debuginfod() const { return debuginfod_; }

  // Tells the symbol of the function around `frame`, for when its binary is stripped.
  void suggest(const Frame& frame, const std::string& symbol);
  // A function that has a name and no code.
  const profile::Function* named(const std::string& name, const std::string& symbol = {});
  // How many addresses of binaries have been looked up. This needs no lock, and neither does the server.
  [[nodiscard]] size_t lookups() const { return lookups_; }

 private:
  ModuleNames& module_of(const Binary& binary);

  std::mutex mutex_;
  std::atomic<clockid_t> holders_clock_ = 0;
  Debuginfod debuginfod_;
  FunctionPool functions_;
  absl::flat_hash_map<const Binary*, std::unique_ptr<ModuleNames>> modules_;
  absl::flat_hash_map<const Binary*, absl::flat_hash_map<uint64_t, std::string>> suggestions_;
  absl::node_hash_map<Frame, std::vector<SourceLine>> lines_;
  const Binary* found_unchanged_ = nullptr;
  std::atomic<size_t> lookups_ = 0;
  size_t arrivals_ = 0;
  size_t revision_ = 0;
};

}  // namespace nexus::collector
