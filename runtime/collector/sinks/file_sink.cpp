#include "collector/sinks/file_sink.h"

#include <absl/strings/str_cat.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include "base/streams.h"
#include "collector/sinks/summary.h"
#include "collector/system/log.h"
#include "collector/system/threads.h"
#include "report/write_file.h"
#include "wire/run_messages.h"

namespace nexus::collector {
namespace {

// By CPU time. A shorter one frees too little to be worth giving back.
constexpr uint64_t kLargeWrite = 4 * base::kMillisecond;

}  // namespace

FileSink::FileSink(const wire::Setup& setup, OutputFiles& outputs, const Binary* main_binary,
                   Symbolizer& symbolizer)
    : main_binary_(main_binary),
      includes_source_(setup.source != 0),
      is_under_run_(setup.run_folder[0] != '\0'),
      outputs_(outputs),
      symbolizer_(symbolizer),
      perf_map_(PerfMap::of_process(setup.pid)) {
  if (!are_threads_plentiful()) return;
  const bool has_thread = try_to_start([this] {
    thread_ = std::thread([this, errors = programs_stderr()] {
      speak_to(errors);
      run();
    });
    pthread_getcpuclockid(thread_.native_handle(), &cpu_clock_);
  });
  if (!has_thread) log("no thread for the files");
}

FileSink::~FileSink() {
  wait();
  {
    const std::scoped_lock lock(mutex_);
    stops_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void FileSink::deliver(Delivery delivery) {
  if (!thread_.joinable()) return serve(std::move(delivery));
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
    serve(std::move(delivery));
    lock.lock();
  }
}

void FileSink::serve(Delivery delivery) {
  const uint64_t start_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
  is_naming_ = true;
  for (const AnnotatedCode& code : delivery.new_code) {
    const std::scoped_lock names(symbolizer_);
    symbolizer_.suggest(code.frame, code.symbol);
  }
  is_naming_ = false;
  const bool all_written = write(delivery);
  std::unique_lock lock(mutex_);
  busy_ = false;
  if (delivery.on_done) delivery.on_done(all_written);
  changed_.notify_all();
  lock.unlock();
  // A write needs several times the memory of the profile, which the allocator would keep.
  delivery = {};
  if (base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns > kLargeWrite) malloc_trim(0);
}

bool FileSink::write(Delivery& delivery) {
  bool all_written = true;
  uint64_t cost_ns = 0;
  const size_t earlier_lookups = symbolizer_.lookups();
  for (Delta& delta : delivery.deltas) {
    File& file = file_of(delta);
    if (is_taken_away(file)) continue;
    if (delta.changed) apply(file, delta);
    if (delta.changed || !file.is_current) {
      const uint64_t start_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
      const absl::Status status = store(file);
      cost_ns += base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
      file.is_current = status.ok();
      if (!status.ok() && !std::exchange(file.has_warned, true)) say(std::string(status.message()));
      log(absl::StrCat("wrote ", file.path, "; looked up ", symbolizer_.lookups() - earlier_lookups,
                       " new addresses"));
    }
    all_written &= file.is_current;
    if (delivery.summarises && file.is_current && !delta.spec.is_internal) {
      say(summarise(file.path, file.builder.profile(), delta.remarks));
    } else if (delivery.summarises && delivery.deltas.size() == 1 && delta.spec.is_internal) {
      const profile::Profile& part = file.builder.profile();
      for (const std::string& note : notes_on(part, delta.remarks))
        say(absl::StrCat(std::string(wire::kNoteOnPart), profile::total_of(part, part.default_type), " ",
                         note));
    }
  }
  for (auto& [output, file] : files_) file.is_released |= delivery.is_last;
  last_cost_ns_ = cost_ns;
  return all_written;
}

FileSink::File& FileSink::file_of(const Delta& delta) {
  if (const auto known = files_.find(delta.output); known != files_.end()) return known->second;
  const std::string& pattern = delta.spec.pattern;
  OutputFiles::File* output =
      base::descriptor_named_by(pattern) ? nullptr : &outputs_.file_for(pattern, delta.spec.is_internal);
  const std::string& path = output != nullptr ? output->path() : pattern;
  return files_.try_emplace(delta.output, output, path, main_binary_, symbolizer_, perf_map_).first->second;
}

absl::Status FileSink::store(File& file) {
  const auto render = [&](bool may_quote) {
    return report::content_for(file.builder.profile(), file.path, {},
                               {.is_included = includes_source_ && may_quote});
  };
  if (file.output != nullptr) return outputs_.replace(*file.output, render);
  // But for stderr, the numbers here are not the program's.
  if (base::descriptor_named_by(file.path) != STDERR_FILENO || is_under_run_) {
    return absl::InvalidArgumentError(
        file.path +
        ": cannot write: a profile is replaced as it grows, which needs a file's name and not a descriptor");
  }
  const absl::StatusOr<base::Content> content = render(false);
  const int error = content.ok() ? base::write_all(programs_stderr(), content->bytes) : 0;
  return error == 0 ? content.status() : absl::UnavailableError(base::cannot_write(file.path, error));
}

// After a normal exit the user may already have moved the file, or the next run have written its own.
bool FileSink::is_taken_away(const File& file) const {
  return file.is_released && file.output != nullptr && !outputs_.is_as_written(*file.output);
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
      if (!file.is_released || is_taken_away(file) || !file.builder.update_names()) continue;
      has_news = true;
      if (store(file).ok()) outputs_.close();
    }
  }
}

}  // namespace nexus::collector
