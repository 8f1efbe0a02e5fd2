// The file that `trace_file` names. It is opened, formatted and written on a thread of its own, so a slow reader or
// disk holds up nobody who calls these functions. The caller keeps the backlog within bounds.
#pragma once

#include "collector/sinks/output_files.h"
#include "collector/system/worker.h"
#include "timeline/trace_writer.h"

namespace nexus::collector {

class TraceFile final : public timeline::TraceWriter {
 public:
  // The doorbell rings when the backlog falls below half of this.
  static constexpr size_t kUsualBacklog = size_t{1} << 20;

  // `stream` is a copy of the program's descriptor, if `path` names one that was open at the start.
  TraceFile(const Host& host, OutputFiles& outputs, std::string path, base::Descriptor stream);

  void set_origin(uint64_t boot_ns) override;
  void define_function(uint32_t id, std::string_view name) override;
  void name_thread(uint32_t tid, std::string_view name) override;
  void add_arguments(std::vector<timeline::Arguments> lists) override;
  void write(uint32_t tid, std::span<const timeline::Event> events) override;
  void take(uint32_t tid, timeline::EventBatch& batch) override;
  void write_async(const std::vector<timeline::AsyncSlice>& slices) override;
  void end_thread(uint32_t tid) override;
  // These two never fail. The thread says the first error on stderr.
  absl::Status flush() override;
  absl::Status finish() override;

  // Starts the file anew. Returns false for one that can only be added to.
  bool empty();
  // Whether the last flush is done. The doorbell rings when it is.
  [[nodiscard]] bool is_flushed() const { return flushes_left_ == 0; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  // Another run may have had the name that was asked for.
  [[nodiscard]] const std::string& path() const { return is_open_ ? chosen_path_ : path_; }
  // The bytes of memory that wait for the thread.
  [[nodiscard]] size_t backlog() const { return backlog_; }
  // Whether the thread has work, and has not moved for five seconds. Ask several times a second while it has a backlog.
  bool is_stalled();

 private:
  void post(size_t bytes, Worker::Task task);
  void check(const absl::Status& status);

  const SharedMemory& memory_;
  uint32_t pid_;
  std::string process_name_;
  std::string path_;
  std::string chosen_path_ = path_;
  base::Descriptor own_file_;  // only of a regular file that is not shared
  std::atomic<bool> is_open_ = false;
  std::atomic<bool> has_failed_ = false;
  std::atomic<size_t> flushes_left_ = 0;
  std::atomic<size_t> backlog_ = 0;
  uint64_t cpu_ns_ = 0;
  uint64_t moved_at_ns_ = base::now_ns();
  std::unique_ptr<timeline::TraceWriter> writer_;  // only the thread uses it
  std::mutex spares_mutex_;
  std::vector<timeline::EventBatch> spares_;  // that the thread has written
  Worker worker_;
};

}  // namespace nexus::collector
