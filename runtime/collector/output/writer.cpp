#include "collector/output/writer.h"

#include <absl/strings/str_cat.h>
#include <malloc.h>
#include <pthread.h>

#include "collector/log.h"
#include "collector/output/summary.h"
#include "report/write_file.h"

namespace nexus::collector {

Writer::Writer(const wire::Setup& setup, const Binary* main_binary)
    : main_binary_(main_binary),
      claims_(setup.pid, setup.forked != 0),
      symbolizer_(setup.pid),
      thread_([this] { run(); }) {
  pthread_getcpuclockid(thread_.native_handle(), &cpu_clock_);
}

Writer::~Writer() {
  wait();
  {
    const std::scoped_lock lock(mutex_);
    stops_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Writer::submit(WriteJob job) {
  const std::scoped_lock lock(mutex_);
  job_ = std::move(job);
  busy_ = true;
  changed_.notify_all();
}

void Writer::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !busy_; });
}

void Writer::run() {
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

bool Writer::write(WriteJob& job) {
  bool all_written = true;
  uint64_t cost_ns = 0;
  const size_t earlier_lookups = symbolizer_.lookups();
  for (Update& update : job.updates) {
    auto entry = files_.find(update.output);
    if (entry == files_.end()) {
      const std::string path =
          update.spec.is_internal ? update.spec.pattern : claims_.claim(update.spec.pattern);
      entry =
          files_.emplace(update.output, File{path, ProfileBuilder(update.spec, main_binary_, symbolizer_)})
              .first;
    }
    File& file = entry->second;
    if (update.changed) file.builder.apply(update);
    if (update.changed || !file.is_current) {
      const uint64_t start_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
      const absl::Status status = report::write_file(file.builder.profile(), file.path);
      cost_ns += read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
      file.is_current = status.ok();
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
  if (job.is_last) claims_.release_all();
  last_cost_ns_ = cost_ns;
  return all_written;
}

}  // namespace nexus::collector
