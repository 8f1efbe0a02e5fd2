#include "collector/listen/trace_window.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <utility>

#include "options/glob.h"

namespace nexus::collector {

TraceWindow::TraceWindow(Host& host, TraceDrain& drain, Request& order, uint64_t origin)
    : drain_(drain),
      order_(order),
      file_(memfd_create("trace", MFD_CLOEXEC)),
      tracks_(host, [glob = order.query.glob](const Function& function) {
        return options::glob_matches(glob, function.name) ? TraceTracks::Mode::IfTimed
                                                          : TraceTracks::Mode::Unwanted;
      }) {
  const uint32_t pid = host.setup.pid;
  tracks_.write_to(timeline::make_trace_writer({fcntl(file_.get(), F_DUPFD_CLOEXEC, 0), "trace.pftrace", pid,
                                                host.proc.thread_name(pid)}),
                   true);
  tracks_.set_origin(origin);
  drain.attach(tracks_);
}

bool TraceWindow::is_full() {
  struct stat status{};
  fstat(file_.get(), &status);
  const auto size = static_cast<size_t>(status.st_size);
  return (order_.trace_bytes += size - std::exchange(size_, size)) > kLargestTrace;
}

Part TraceWindow::finish() {
  tracks_.cut_open_calls();
  absl::Status status = tracks_.flush();
  status.Update(tracks_.finish());
  if (is_full()) {
    return {Part::Outcome::Refused, absl::StrCat("the trace has grown over ", kLargestTrace >> 20, " MiB in ",
                                                 (base::now_ns() - order_.posted_ns) / base::kMillisecond,
                                                 " ms; ask for fewer seconds, or match fewer functions")};
  }
  if (!status.ok()) return {Part::Outcome::Missing, std::string(status.message())};
  Part part;
  part.trace = base::read_whole(file_.get());
  return part;
}

}  // namespace nexus::collector
