// Names addresses and writes profiles on a thread of its own, so that the rings are drained meanwhile. Where threads are
// scarce, the caller does that work.
#pragma once

#include <list>

#include "collector/sinks/output_files.h"
#include "collector/sinks/profile_builder.h"
#include "collector/system/worker.h"

namespace nexus::collector {

class FileSink {
 public:
  struct File {
    std::string pattern;  // absolute; only %p and %% are left in it
    bool is_internal;     // for `nexus run`, which speaks for itself
    ProfileBuilder builder;
    Remarks remarks{};
    OutputFiles::File* output = nullptr;  // null if the pattern stands for a descriptor
    std::string path{};                   // empty until its first snapshot
    bool is_current = false;
    bool has_warned = false;
    bool is_released = false;  // the program's user may take it for complete
  };
  // What follows the snapshots of one write.
  struct Ending {
    bool is_last = false;     // the process is ending, and others may have its files now
    bool summarises = false;  // each file gets its line on stderr
    bool retries = true;      // a file whose write has failed is tried again
    std::function<void(bool all_written)> on_done = [](bool) {};  // it is called on the sink's thread
  };

  // `on_idle` is called whenever is_busy() has become false.
  FileSink(const wire::Setup& setup, OutputFiles& outputs, const Binary* main_binary, Symbolizer& symbolizer,
           Worker::Task on_idle);

  // These return at once. add() may be called only from the session's thread.
  File& add(const std::string& pattern, bool is_internal);
  void suggest_names(std::vector<AnnotatedCode> code);
  void write(File& file, Snapshot snapshot);
  void set_remarks(File& file, Remarks remarks);
  void end_write(Ending ending);

  [[nodiscard]] bool is_busy() const { return worker_.is_busy(); }
  void wait() { worker_.wait(); }
  // For when the program has ended: waits for what debuginfod is still fetching, and writes its names into the files.
  void await_debug_files(bool is_awaited);

  // Stands still while the thread is stuck in the file system, or waits for another that is.
  [[nodiscard]] uint64_t cpu_ns() const {
    return worker_.cpu_ns() + (is_naming_ ? symbolizer_.holders_cpu_ns() : 0);
  }
  // The CPU time of the last write, without the naming of new addresses, which is not repeated.
  [[nodiscard]] uint64_t last_cost_ns() const { return last_cost_ns_; }

 private:
  absl::Status store(File& file);
  void summarise(const File& file) const;
  void finish(const Ending& ending);
  [[nodiscard]] bool is_taken_away(const File& file) const;

  const Binary* main_binary_;
  bool includes_source_;
  bool is_under_run_;
  OutputFiles& outputs_;
  Symbolizer& symbolizer_;
  std::list<File> files_;
  std::atomic<bool> is_naming_ = false;
  std::atomic<uint64_t> last_cost_ns_ = 0;
  // Only tasks use these.
  uint64_t building_ns_ = 0;
  std::vector<File*> begun_;
  absl::flat_hash_map<File*, size_t> changed_;  // with the number of addresses that were looked up for each
  Worker worker_;
};

}  // namespace nexus::collector
