#include "collector/sinks/trace_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/streams.h"
#include "collector/system/log.h"
#include "collector/system/threads.h"

namespace nexus::collector {
namespace {

size_t size_of(const timeline::Arguments& arguments) {
  size_t bytes = 0;
  for (const timeline::Argument& argument : arguments)
    bytes += (2 * sizeof argument) + argument.key.size() + argument.text.size();
  return bytes;
}

}  // namespace

TraceFile::TraceFile(const Host& host, OutputFiles& outputs, std::string path, base::Descriptor stream)
    : memory_(host.memory),
      pid_(host.setup.pid),
      process_name_(host.proc.thread_name(pid_)),
      path_(std::move(path)) {
  if (are_threads_plentiful()) worker_.start();
  worker_.post([this, &outputs, stream = std::move(stream), open = outputs.trace_opener(),
                may_be_emptied = host.setup.trace_keep_ns != 0]() mutable {
    const std::optional<int> named = base::descriptor_named_by(path_);
    // A copy shares the program's position in the file. What the program has opened since is opened anew.
    const int file = !named ? open(chosen_path_) : stream ? stream.release() : outputs.reopen(*named);
    if (file < 0) return check(absl::UnavailableError(base::cannot_write(chosen_path_, errno)));
    if (may_be_emptied && !named && S_ISREG(base::status_at(file).st_mode))
      own_file_ = base::Descriptor(fcntl(file, F_DUPFD_CLOEXEC, 0));
    writer_ = timeline::make_trace_writer({file, chosen_path_, pid_, process_name_, named.has_value()});
    is_open_ = true;
  });
}

void TraceFile::post(size_t bytes, Worker::Task task) {
  constexpr size_t kTaskSize = 128;
  backlog_ += bytes + kTaskSize;
  worker_.post([this, size = bytes + kTaskSize, task = std::move(task)]() mutable {
    if (!has_failed_) task();
    const size_t left = backlog_ -= size;
    if (left < kUsualBacklog / 2 && left + size >= kUsualBacklog / 2) memory_.ring_doorbell();
  });
}

void TraceFile::check(const absl::Status& status) {
  if (status.ok()) return;
  say(std::string(status.message()));
  has_failed_ = true;
}

void TraceFile::set_origin(uint64_t boot_ns) {
  post(0, [=, this] { writer_->set_origin(boot_ns); });
}

void TraceFile::define_function(uint32_t id, std::string_view name) {
  post(name.size(), [this, id, name = std::string(name)] { writer_->define_function(id, name); });
}

void TraceFile::name_thread(uint32_t tid, std::string_view name) {
  post(0, [this, tid, name = std::string(name)] { writer_->name_thread(tid, name); });
}

void TraceFile::add_arguments(std::vector<timeline::Arguments> lists) {
  size_t bytes = 0;
  for (const timeline::Arguments& arguments : lists) bytes += size_of(arguments);
  post(bytes, [this, lists = std::move(lists)]() mutable { writer_->add_arguments(std::move(lists)); });
}

void TraceFile::write(uint32_t tid, std::span<const timeline::Event> events) {
  post(events.size_bytes(),
       [this, tid, copy = std::vector(events.begin(), events.end())] { writer_->write(tid, copy); });
}

void TraceFile::take(uint32_t tid, timeline::EventBatch& batch) {
  if (batch.events().size() <= batch.capacity() / 4) return write(tid, batch.events());
  timeline::EventBatch full = std::exchange(batch, {});
  if (const std::scoped_lock lock(spares_mutex_); !spares_.empty()) {
    batch = std::move(spares_.back());
    spares_.pop_back();
  }
  const size_t bytes = full.capacity() * sizeof(timeline::Event);
  post(bytes, [this, tid, bytes, full = std::move(full)]() mutable {
    writer_->write(tid, full.events());
    const std::scoped_lock lock(spares_mutex_);
    if (spares_.size() * bytes <= kUsualBacklog) spares_.push_back(std::move(full));
  });
}

void TraceFile::write_async(const std::vector<timeline::AsyncSlice>& slices) {
  size_t bytes = 0;
  for (const timeline::AsyncSlice& slice : slices) bytes += sizeof slice + size_of(slice.arguments);
  post(bytes, [this, slices] { writer_->write_async(slices); });
}

void TraceFile::end_thread(uint32_t tid) {
  post(0, [=, this] { writer_->end_thread(tid); });
}

absl::Status TraceFile::flush() {
  ++flushes_left_;
  post(0, [this] { check(writer_->flush()); });
  worker_.post([this] {
    if (--flushes_left_ == 0) memory_.ring_doorbell();
  });
  return absl::OkStatus();
}

absl::Status TraceFile::finish() {
  post(0, [this] { check(writer_->finish()); });
  return absl::OkStatus();
}

bool TraceFile::empty() {
  if (!is_open_ || !own_file_) return false;
  post(0, [this] {
    writer_ = nullptr;
    const int file = ftruncate(own_file_.get(), 0) == 0 ? fcntl(own_file_.get(), F_DUPFD_CLOEXEC, 0) : -1;
    if (file < 0) return check(absl::UnavailableError(base::cannot_write(chosen_path_, errno)));
    writer_ = timeline::make_trace_writer({file, chosen_path_, pid_, process_name_});
  });
  return true;
}

// The thread's CPU clock moves whenever a pipe's reader takes a little, even if no write ends for minutes.
bool TraceFile::is_stalled() {
  const uint64_t now_ns = base::now_ns();
  if (!worker_.is_busy() || std::exchange(cpu_ns_, worker_.cpu_ns()) != cpu_ns_) moved_at_ns_ = now_ns;
  return now_ns - moved_at_ns_ >= 5 * base::kSecond;
}

}  // namespace nexus::collector
