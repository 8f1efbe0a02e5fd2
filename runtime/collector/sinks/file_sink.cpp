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

// By CPU time. A shorter one frees too little to be worth giving back.
constexpr uint64_t kLargeWrite = 4 * base::kMillisecond;

struct stat status_of(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return status;
}

bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_ino == b.st_ino && a.st_mtim.tv_sec == b.st_mtim.tv_sec &&
         a.st_mtim.tv_nsec == b.st_mtim.tv_nsec;
}

absl::Status write_profile(const profile::Profile& profile, const std::string& path, bool includes_source) {
  // But for stderr, the numbers here are not the program's.
  const std::optional<int> named = base::descriptor_named_by(path);
  if (named.value_or(STDERR_FILENO) == STDERR_FILENO) {
    const bool is_elsewhere = named && programs_stderr() != STDERR_FILENO;
    return report::write_file(profile, is_elsewhere ? base::path_of_descriptor(programs_stderr()) : path, {},
                              {.is_included = includes_source});
  }
  return absl::InvalidArgumentError(path +
                                    ": cannot write: a profile is replaced as it grows, which needs a "
                                    "file's name and not a descriptor");
}

}  // namespace

FileSink::FileSink(const wire::Setup& setup, const Binary* main_binary, Symbolizer& symbolizer)
    : main_binary_(main_binary),
      includes_source_(setup.source != 0),
      claims_(setup.pid, setup.forked != 0),
      symbolizer_(symbolizer),
      perf_map_(PerfMap::of_process(setup.pid)),
      thread_([this, errors = programs_stderr()] {
        speak_to(errors);
        run();
      }) {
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

void FileSink::deliver(Delivery delivery) {
  const std::scoped_lock lock(mutex_);
  delivery_ = std::move(delivery);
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
    changed_.wait(lock, [this] { return delivery_.has_value() || stops_; });
    if (!delivery_) return;
    Delivery delivery = std::move(*delivery_);
    delivery_.reset();
    lock.unlock();
    const uint64_t start_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
    is_naming_ = true;
    for (const AnnotatedCode& code : delivery.new_code) {
      const std::scoped_lock names(symbolizer_);
      symbolizer_.suggest(code.frame, code.symbol);
    }
    is_naming_ = false;
    const bool all_written = write(delivery);
    lock.lock();
    busy_ = false;
    if (delivery.on_done) delivery.on_done(all_written);
    changed_.notify_all();
    lock.unlock();
    // A write needs several times the memory of the profile, which the allocator would keep.
    delivery = {};
    if (base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns > kLargeWrite) malloc_trim(0);
    lock.lock();
  }
}

bool FileSink::write(Delivery& delivery) {
  bool all_written = true;
  uint64_t cost_ns = 0;
  const size_t earlier_lookups = symbolizer_.lookups();
  for (Delta& delta : delivery.deltas) {
    auto entry = files_.find(delta.output);
    if (entry == files_.end()) {
      const std::string path =
          delta.spec.is_internal ? delta.spec.pattern : claims_.claim(delta.spec.pattern);
      entry = files_.try_emplace(delta.output, path, main_binary_, symbolizer_, perf_map_).first;
    }
    File& file = entry->second;
    // After a normal exit the user may already have moved the file, or the next run have written its own.
    if (file.released && !is_same_file(*file.released, status_of(file.path))) continue;
    if (delta.changed) apply(file, delta);
    if (delta.changed || !file.is_current) {
      const uint64_t start_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
      const absl::Status status = write_profile(file.builder.profile(), file.path, includes_source_);
      cost_ns += base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
      file.is_current = status.ok();
      if (file.released) file.released = status_of(file.path);
      if (!status.ok() && !std::exchange(file.has_warned, true)) say(std::string(status.message()));
      log(absl::StrCat("wrote ", file.path, "; looked up ", symbolizer_.lookups() - earlier_lookups,
                       " new addresses"));
    }
    all_written &= file.is_current;
    if (delivery.summarises && file.is_current && !delta.spec.is_internal) {
      say(summarise(file.path, file.builder.profile(), delta.remarks));
    } else if (delivery.summarises && delivery.deltas.size() == 1 && delta.spec.is_internal) {
      for (const std::string& note : notes_on(file.builder.profile(), delta.remarks)) say(note);
    }
  }
  if (delivery.is_last) release_files();
  last_cost_ns_ = cost_ns;
  return all_written;
}

void FileSink::apply(File& file, Delta& delta) {
  is_naming_ = true;
  file.builder.apply(delta);
  is_naming_ = false;
}

void FileSink::await_debug_files(bool is_awaited) {
  wait();
  const Debuginfod& server = symbolizer_.debuginfod();
  if (server.is_busy() && is_awaited) say("waiting for debug files from DEBUGINFOD_URLS");
  // Whoever reads the program's stderr must not wait either.
  dup2(STDOUT_FILENO, programs_stderr());
  const auto deadline = std::chrono::steady_clock::now() + Debuginfod::kPatience;
  // A debug file may ask for another, its supplement.
  for (bool has_news = true; has_news && std::chrono::steady_clock::now() < deadline;) {
    server.wait_until(deadline);
    has_news = false;
    for (auto& [output, file] : files_) {
      if (!file.released || !is_same_file(*file.released, status_of(file.path)) ||
          !file.builder.update_names())
        continue;
      has_news = true;
      if (write_profile(file.builder.profile(), file.path, includes_source_).ok())
        file.released = status_of(file.path);
    }
  }
}

void FileSink::release_files() {
  for (auto& [output, file] : files_) {
    if (!file.released) file.released = status_of(file.path);
  }
  claims_.release_all();
}

}  // namespace nexus::collector
