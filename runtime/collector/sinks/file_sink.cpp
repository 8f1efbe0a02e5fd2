#include "collector/sinks/file_sink.h"

#include <absl/strings/str_cat.h>
#include <malloc.h>
#include <unistd.h>

#include "base/streams.h"
#include "collector/sinks/summary.h"
#include "collector/system/log.h"
#include "collector/system/threads.h"
#include "report/write_file.h"
#include "wire/run_messages.h"

namespace nexus::collector {

FileSink::FileSink(const wire::Setup& setup, OutputFiles& outputs, const Binary* main_binary,
                   Symbolizer& symbolizer, Worker::Task on_idle)
    : main_binary_(main_binary),
      includes_source_(setup.source != 0),
      is_under_run_(setup.run_folder[0] != '\0'),
      outputs_(outputs),
      symbolizer_(symbolizer),
      worker_(std::move(on_idle)) {
  if (are_threads_plentiful() && !worker_.start()) log("no thread for the files");
}

FileSink::File& FileSink::add(const std::string& pattern, bool is_internal) {
  return files_.emplace_back(File{pattern, is_internal, ProfileBuilder(main_binary_, symbolizer_)});
}

void FileSink::suggest_names(std::vector<AnnotatedCode> code) {
  if (code.empty()) return;
  worker_.post([this, code = std::move(code)] {
    is_naming_ = true;
    const std::scoped_lock names(symbolizer_);
    for (const AnnotatedCode& each : code) symbolizer_.suggest(each.frame, each.symbol);
    is_naming_ = false;
  });
}

void FileSink::write(File& file, Snapshot snapshot) {
  worker_.post([this, &file, snapshot = std::move(snapshot)]() mutable {
    if (file.path.empty()) {
      if (!base::descriptor_named_by(file.pattern))
        file.output = &outputs_.file_for(file.pattern, file.is_internal);
      file.path = file.output != nullptr ? file.output->path() : file.pattern;
      begun_.push_back(&file);
    }
    if (is_taken_away(file)) return;
    const size_t earlier_lookups = symbolizer_.lookups();
    file.remarks = snapshot.remarks;
    const uint64_t start_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
    is_naming_ = true;
    file.builder.build(std::move(snapshot));
    is_naming_ = false;
    if (symbolizer_.lookups() == earlier_lookups)
      building_ns_ += base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    changed_[&file] = symbolizer_.lookups() - earlier_lookups;
  });
}

void FileSink::set_remarks(File& file, Remarks remarks) {
  worker_.post([&file, remarks = std::move(remarks)] { file.remarks = remarks; });
}

void FileSink::end_write(Ending ending) {
  worker_.post([this, ending = std::move(ending)] { finish(ending); });
}

void FileSink::finish(const Ending& ending) {
  const uint64_t start_ns = base::read_clock(CLOCK_THREAD_CPUTIME_ID);
  bool all_written = true;
  for (File* file : begun_) {
    const bool has_changed = changed_.contains(file);
    if ((!has_changed && !ending.retries) || is_taken_away(*file)) continue;
    if (has_changed || !file->is_current) {
      const absl::Status status = store(*file);
      file->is_current = status.ok();
      if (!status.ok() && !std::exchange(file->has_warned, true)) say(std::string(status.message()));
      log(absl::StrCat("wrote ", file->path, "; looked up ", changed_[file], " new addresses"));
    }
    all_written &= file->is_current;
    if (ending.summarises) summarise(*file);
  }
  for (File* file : begun_) file->is_released |= ending.is_last;
  changed_.clear();
  last_cost_ns_ = base::read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns + std::exchange(building_ns_, 0);
  ending.on_done(all_written);
  // A large write needs several times the memory of the profile, which the allocator would keep.
  if (last_cost_ns_ > 2 * base::kMillisecond) malloc_trim(0);
}

void FileSink::summarise(const File& file) const {
  const profile::Profile& profile = file.builder.profile();
  if (file.is_current && !file.is_internal) say(collector::summarise(file.path, profile, file.remarks));
  if (!file.is_internal || begun_.size() != 1) return;
  for (const std::string& note : notes_on(profile, file.remarks))
    say(absl::StrCat(std::string(wire::kNoteOnPart), profile::total_of(profile, profile.default_type), " ",
                     note));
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
    for (File& file : files_) {
      if (!file.is_released || is_taken_away(file) || !file.builder.update_names()) continue;
      has_news = true;
      if (store(file).ok()) outputs_.close();
    }
  }
}

}  // namespace nexus::collector
