// The thread that names addresses and writes profiles, so that the rings are drained meanwhile. Where threads are
// scarce, the caller does its work.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "collector/sinks/output_files.h"
#include "collector/sinks/profile_builder.h"
#include "collector/sinks/sink.h"

namespace nexus::collector {

class FileSink : public Sink {
 public:
  FileSink(const wire::Setup& setup, OutputFiles& outputs, const Binary* main_binary, Symbolizer& symbolizer);
  ~FileSink() override;

  [[nodiscard]] bool is_busy() const override { return busy_; }
  void deliver(Delivery delivery) override;
  void wait() final;

  // For when the program has ended: waits for what debuginfod is still fetching, and writes its names into the files.
  void await_debug_files(bool is_awaited);

  // Stands still while the thread is stuck in the file system, or waits for another that is.
  [[nodiscard]] uint64_t cpu_ns() const {
    return base::read_clock(cpu_clock_) + (is_naming_ ? symbolizer_.holders_cpu_ns() : 0);
  }
  // The CPU time of the last delivery, without the naming of new addresses, which is not repeated.
  [[nodiscard]] uint64_t last_cost_ns() const { return last_cost_ns_; }

 private:
  struct File {
    File(OutputFiles::File* file, std::string name, const Binary* main_binary, Symbolizer& symbolizer,
         PerfMap& perf_map)
        : output(file), path(std::move(name)), builder(main_binary, symbolizer, perf_map) {}

    OutputFiles::File* output;  // null if the path stands for a descriptor
    std::string path;
    ProfileBuilder builder;
    bool is_current = false;
    bool has_warned = false;
    bool is_released = false;  // the program's user may take it for complete
  };
  void run();
  void serve(Delivery delivery);
  bool write(Delivery& delivery);
  void apply(File& file, Delta& delta);
  File& file_of(const Delta& delta);
  absl::Status store(File& file);
  [[nodiscard]] bool is_taken_away(const File& file) const;

  const Binary* main_binary_;
  bool includes_source_;
  bool is_under_run_;
  OutputFiles& outputs_;
  Symbolizer& symbolizer_;
  PerfMap perf_map_;
  std::map<size_t, File> files_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Delivery> delivery_;
  bool stops_ = false;
  std::atomic<bool> busy_ = false;
  std::atomic<bool> is_naming_ = false;
  std::atomic<uint64_t> last_cost_ns_ = 0;
  clockid_t cpu_clock_{};
  std::thread thread_;
};

}  // namespace nexus::collector
