// A process that traces, as TraceTracks sees it, and a writer that spells out what it gets.
#pragma once

#include <absl/strings/str_cat.h>

#include "collector/sinks/trace_tracks.h"

namespace nexus::collector {

class SpellingWriter final : public timeline::TraceWriter {
 public:
  void set_origin(uint64_t /*boot_ns*/) override {}
  void define_function(uint32_t id, std::string_view name) override { names_[id] = name; }
  void name_thread(uint32_t tid, std::string_view name) override {
    lines_.push_back(absl::StrCat(tid, " is ", std::string(name)));
  }
  // An event is "THREAD TIME KIND NAME", with one dot for each enclosing call, and the duration of a call that ends.
  void add_arguments(std::vector<timeline::Arguments> /*lists*/) override {}
  void write(uint32_t tid, std::span<const timeline::Event> events) override {
    constexpr const char* kKinds[] = {"enter", "exit", "throw", "suspend", "resume"};
    for (const timeline::Event& event : events) {
      const uint64_t ns = event.earlier_ns + event.duration_ns;
      lines_.push_back(absl::StrCat(tid, " ", event.time_ns, " ", std::string(event.depth, '.'),
                                    kKinds[static_cast<int>(event.kind)], " ", names_.at(event.function),
                                    ns != 0 ? absl::StrCat(" ", ns) : ""));
    }
  }
  void end_thread(uint32_t tid) override { lines_.push_back(absl::StrCat(tid, " ends")); }
  absl::Status flush() override { return absl::OkStatus(); }
  absl::Status finish() override { return absl::OkStatus(); }

  std::vector<std::string> take_lines() { return std::exchange(lines_, {}); }

 private:
  absl::flat_hash_map<uint32_t, std::string> names_;
  std::vector<std::string> lines_;
};

// A count is a nanosecond, and the process has been gone since `now`.
class TracedProcess {
 public:
  enum Name : uint8_t { F, G, Other };

  TracedProcess() {
    for (const char* name : {"f", "g", "other"})
      host.functions.traced.push_back({static_cast<uint32_t>(host.functions.traced.size()), {}, name});
    host.clock.stop();
    host.proc.note_gone();
  }

  // The trace's time 0 is a microsecond before the end.
  [[nodiscard]] uint64_t origin() const { return host.clock.now() - 1000; }
  [[nodiscard]] uint64_t event(wire::EventKind kind, uint32_t function, int64_t time_ns) const {
    return wire::make_event(kind, function, origin() + time_ns);
  }
  [[nodiscard]] uint64_t enter(uint32_t function, int64_t time_ns) const {
    return event(wire::EventKind::Enter, function, time_ns);
  }
  [[nodiscard]] uint64_t exit(uint32_t function, int64_t time_ns) const {
    return event(wire::EventKind::Exit, function, time_ns);
  }
  static uint64_t start(uint32_t tid) { return wire::make_event(wire::EventKind::ThreadStart, 0, tid); }

 private:
  static std::unique_ptr<wire::Header> make_header() {
    auto header = std::make_unique<wire::Header>();
    header->magic = header->end_magic = wire::kMagic;
    wire::Setup& setup = header->setup;
    setup.signal = setup.max_depth = setup.tick_ns = 1;
    setup.ns_per_count = 1;
    return header;
  }
  std::unique_ptr<wire::Header> header_ = make_header();

 public:
  Host host{std::as_writable_bytes(std::span(header_.get(), 1))};
};

}  // namespace nexus::collector
