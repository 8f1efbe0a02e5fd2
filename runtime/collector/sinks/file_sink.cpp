#include "collector/sinks/file_sink.h"

#include <absl/strings/str_cat.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include "base/streams.h"
#include "collector/log.h"
#include "collector/sinks/summary.h"
#include "report/write_file.h"

namespace nexus::collector {
namespace {

struct stat status_of(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return status;
}

bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_ino == b.st_ino && a.st_mtim.tv_sec == b.st_mtim.tv_sec &&
         a.st_mtim.tv_nsec == b.st_mtim.tv_nsec;
}

absl::Status write_profile(const profile::Profile& profile, const std::string& path) {
  // But for stderr, the numbers here are not the program's.
  if (base::descriptor_named_by(path).value_or(STDERR_FILENO) == STDERR_FILENO)
    return report::write_file(profile, path);
  return absl::InvalidArgumentError(path +
                                    ": cannot write: a profile is replaced as it grows, which needs a "
                                    "file's name and not a descriptor");
}

}  // namespace

FileSink::FileSink(const wire::Setup& setup, const Binary* main_binary)
    : main_binary_(main_binary),
      claims_(setup.pid, setup.forked != 0),
      symbolizer_(setup.pid),
      thread_([this] { run(); }) {
  pthread_getcpuclockid(thread_.native_handle(), &cpu_clock_);
}

FileSink::~FileSink() {
  wait();
  {
    const std::scoped_lock lock(mutex_);
    stops_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void FileSink::submit(WriteJob job) {
  const std::scoped_lock lock(mutex_);
  job_ = std::move(job);
  busy_ = true;
  changed_.notify_all();
}

void FileSink::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !busy_; });
}

void FileSink::run() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return job_.has_value() || stops_; });
    if (!job_) return;
    WriteJob job = std::move(*job_);
    job_.reset();
    lock.unlock();
    const bool all_written = write(job);
    lock.lock();
    busy_ = false;
    if (job.on_done) job.on_done(all_written);
    changed_.notify_all();
    lock.unlock();
    // A write needs several times the memory of the profile, which the allocator would keep.
    job = {};
    malloc_trim(0);
    lock.lock();
  }
}

bool FileSink::write(WriteJob& job) {
  bool all_written = true;
  uint64_t cost_ns = 0;
  const size_t earlier_lookups = symbolizer_.lookups();
  for (Delta& update : job.updates) {
    auto entry = files_.find(update.output);
    if (entry == files_.end()) {
      const std::string path =
          update.spec.is_internal ? update.spec.pattern : claims_.claim(update.spec.pattern);
      entry = files_.try_emplace(update.output, path, update.spec, main_binary_, symbolizer_).first;
    }
    File& file = entry->second;
    // After a normal exit the user may already have moved the file, or the next run have written its own.
    if (file.released && !is_same_file(*file.released, status_of(file.path))) continue;
    if (update.changed) file.builder.apply(update);
    if (update.changed || !file.is_current) {
      const uint64_t start_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
      const absl::Status status = write_profile(file.builder.profile(), file.path);
      cost_ns += base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
      file.is_current = status.ok();
      if (file.released) file.released = status_of(file.path);
      if (!status.ok() && !std::exchange(file.has_warned, true)) say(std::string(status.message()));
      log(absl::StrCat("wrote ", file.path, "; looked up ", symbolizer_.lookups() - earlier_lookups,
                       " new addresses"));
    }
    all_written &= file.is_current;
    if (job.summarises && file.is_current && !update.spec.is_internal) {
      say(summarise(file.path, file.builder.profile(), update.notes));
    } else if (job.summarises && job.updates.size() == 1 && update.spec.is_internal) {
      for (const std::string& note : update.notes) say(note);
    }
  }
  if (job.is_last) release_files();
  last_cost_ns_ = cost_ns;
  return all_written;
}

void FileSink::release_files() {
  for (auto& [output, file] : files_) {
    if (!file.released) file.released = status_of(file.path);
  }
  claims_.release_all();
}

}  // namespace nexus::collector
