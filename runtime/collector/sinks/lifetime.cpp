#include "collector/sinks/lifetime.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/place.h"
#include "collector/system/proc_files.h"

namespace nexus::collector {
namespace {

constexpr uint64_t kMarks = 1000;
// The collector may learn this late of a death.
constexpr uint64_t kNoticeTime = 20 * base::kMillisecond;

uint64_t real_time_ns() { return base::read_clock(CLOCK_REALTIME); }
uint64_t proc_tick_ns() { return base::kSecond / static_cast<uint64_t>(sysconf(_SC_CLK_TCK)); }

uint64_t birth_of(const wire::Setup& setup) {
  const uint64_t ticks = read_stat_number(setup.proc_pid, StatField::StartTime);
  return ticks == 0 ? 0 : real_time_ns() - base::read_clock(CLOCK_BOOTTIME) + (ticks * proc_tick_ns());
}

uint64_t date_of(const struct stat& file) {
  return (static_cast<uint64_t>(std::max<time_t>(file.st_mtim.tv_sec, 0)) * base::kSecond) +
         static_cast<uint64_t>(file.st_mtim.tv_nsec);
}

void set_date(int folder, const std::string& name, uint64_t ns) {
  const timespec times[] = {{0, UTIME_OMIT},
                            {static_cast<time_t>(ns / base::kSecond), static_cast<long>(ns % base::kSecond)}};
  utimensat(folder, name.c_str(), times, AT_SYMLINK_NOFOLLOW);
}

}  // namespace

// Both the probe's time and the end of the kernel's tick lie after the true start. A child of fork is part of its parent's run.
Lifetime::Lifetime(const wire::Setup& setup)
    : mark_(1 + (setup.pid % (kMarks - 1))), born_ns_(birth_of(setup)), start_ns_(setup.run_start_ns) {
  if (start_ns_ == 0) start_ns_ = real_time_ns();
  if (born_ns_ != 0 && setup.follows_commands == 0)
    start_ns_ = std::min(start_ns_, born_ns_ + proc_tick_ns());
}

bool Lifetime::began_after(const struct stat& file) const {
  const uint64_t date_ns = date_of(file);
  // Such a date is from a clock that was wrong.
  if (date_ns > real_time_ns() + base::kSecond) return true;
  const bool is_own = date_ns % kMarks == mark_ && date_ns >= born_ns_;
  return date_ns < start_ns_ && !is_own;
}

void Lifetime::note_exit() { end_ns_ = real_time_ns() / kMarks * kMarks; }

// Whoever has waited for a normal exit may be reading the files already, so a moment more changes nothing.
void Lifetime::note_gone(uint64_t alive_ns, uint64_t gone_ns) {
  if (end_ns_ == 0) {
    end_ns_ = (std::max(alive_ns, gone_ns - kNoticeTime) / kMarks * kMarks) + mark_;
  } else if (alive_ns > end_ns_ + kNoticeTime) {
    end_ns_ = alive_ns / kMarks * kMarks;
  }
}

void Lifetime::date(int folder, const std::string& name) const {
  if (date_of(base::status_at(folder, name)) != end_ns_) set_date(folder, name, end_ns_);
}

void Lifetime::extend(int folder, const std::string& name) const {
  const struct stat file = base::status_at(folder, name);
  const uint64_t date_ns = date_of(file);
  if (!S_ISREG(file.st_mode) || date_ns >= end_ns_) return;
  const bool is_marked = end_ns_ % kMarks != 0 && date_ns % kMarks == 0;
  set_date(folder, name, is_marked ? end_ns_ : (end_ns_ / kMarks * kMarks) + (date_ns % kMarks));
}

}  // namespace nexus::collector
