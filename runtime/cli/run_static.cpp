#include "cli/run_static.h"

#include <optional>

#include "base/system.h"
#include "cli/console.h"
#include "collector/session/attachment.h"

namespace nexus::cli {
namespace {

// Empty if sampling from outside can do all that the settings ask for.
std::string option_that_needs_runtime(const options::Settings& settings) {
  if (settings.memory.is_on) return "memory";
  if (settings.listen.kind != options::Address::Kind::None) return "listen";
  if (settings.waits) return "waits=on";
  if (settings.locks) return "locks=on";
  if (settings.clock == options::Clock::Wall) return "clock=wall";
  if (settings.threads == options::Threads::Caller) return "threads=caller";
  if (settings.sampler == options::Sampler::Timer) return "sampler=timer";
  return "";
}

// Follows the window of a program that has just been started.
class StaticRecording {
 public:
  StaticRecording(collector::Attachment attachment, const options::Settings& settings, const ReportPlan& plan)
      : attachment_(std::move(attachment)), settings_(settings), plan_(plan) {}

  void update(uint32_t pid) {
    if (status_) return;
    if (born_ns_ == 0) born_ns_ = base::now_ns();
    if (started_ns_ == 0) return start_if_due(pid);
    attachment_.take_in();
    if (settings_.duration.ns != 0 && base::now_ns() - started_ns_ >= settings_.duration.ns) report({});
  }

  // Returns the exit status for a program that has ended well, and has used `cpu_ns` with its children.
  int finish(uint64_t cpu_ns) {
    if (!status_ && started_ns_ == 0) {
      note("the program ended before it could be sampled, so " + plan_.output + " was not written");
      return 0;
    }
    if (!status_) report(settings_.delay.ns == 0 ? std::optional(cpu_ns) : std::nullopt);
    return status_.value_or(0);
  }

 private:
  void start_if_due(uint32_t pid) {
    if (base::now_ns() - born_ns_ < settings_.delay.ns) return;
    const absl::Status status = attachment_.start(pid, settings_.delay.ns == 0);
    if (status.ok()) started_ns_ = base::now_ns();
    if (!status.ok() && !absl::IsNotFound(status)) status_ = fail_with(status);
  }

  void report(std::optional<uint64_t> all_cpu_ns) {
    collector::Attachment::Result result = attachment_.finish();
    if (all_cpu_ns)
      add_note_on_missing_time(result.profile, *all_cpu_ns, "the children of a static program are",
                               result.notes);
    const absl::Status status = report_recording(result.profile, result.notes, plan_);
    status_ = status.ok() ? 0 : fail_with(status);
  }

  collector::Attachment attachment_;
  const options::Settings& settings_;
  const ReportPlan& plan_;
  uint64_t born_ns_ = 0;
  uint64_t started_ns_ = 0;
  std::optional<int> status_;  // once nothing is left to do
};

}  // namespace

int run_static(const RunTarget& target, const options::Settings& settings, const ReportPlan& plan,
               Foreground& foreground) {
  const std::string cannot_load = target.title + ": a static program cannot load the runtime";
  if (const std::string option = option_that_needs_runtime(settings); !option.empty())
    return fail(cannot_load + ", which " + option + " needs; link libnexus_rt.a into it");
  absl::StatusOr<collector::Attachment> attachment = collector::Attachment::prepare(settings);
  if (!attachment.ok())
    return fail(cannot_load + " unless libnexus_rt.a is linked into it, and " +
                std::string(attachment.status().message()));
  StaticRecording recording(*std::move(attachment), settings, plan);
  const absl::StatusOr<int> status =
      foreground.run(target.path, target.arguments, {}, [&] { recording.update(foreground.child()); });
  if (!status.ok()) return fail_with(status.status());
  const int reported = recording.finish(foreground.cpu_ns());
  return *status != 0 ? *status : reported;
}

}  // namespace nexus::cli
