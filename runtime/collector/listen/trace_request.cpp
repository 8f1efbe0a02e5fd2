#include "collector/listen/trace_request.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <utility>

#include "options/glob.h"

namespace nexus::collector {

TraceRequest::TraceRequest(Host& host, TraceDrain& drain, Request& request, uint64_t origin)
    : drain_(drain),
      request_(request),
      file_(memfd_create("trace", MFD_CLOEXEC)),
      tracks_(host, [glob = request.query.glob](const Function& function) {
        return options::glob_matches(glob, function.name) ? TraceTracks::Mode::IfTimed
                                                          : TraceTracks::Mode::Unwanted;
      }) {
  const uint32_t pid = host.setup.pid;
  writer_ = timeline::make_trace_writer(
      {fcntl(file_.get(), F_DUPFD_CLOEXEC, 0), "trace.pftrace", pid, host.proc.thread_name(pid)});
  tracks_.write_to(*writer_, true);
  tracks_.set_origin(origin);
  drain.attach(tracks_);
}

bool TraceRequest::is_full() {
  struct stat status{};
  fstat(file_.get(), &status);
  const auto size = static_cast<size_t>(status.st_size);
  return (request_.trace_bytes += size - std::exchange(size_, size)) > kLargestTrace;
}

Part TraceRequest::finish() {
  tracks_.cut_open_calls();
  const absl::Status status = tracks_.finish();
  if (is_full()) {
    return {Part::Outcome::Refused, absl::StrCat("the trace has grown over ", kLargestTrace >> 20, " MiB in ",
                                                 (base::now_ns() - request_.posted_ns) / base::kMillisecond,
                                                 " ms; ask for fewer seconds, or match fewer functions")};
  }
  if (!status.ok()) return {Part::Outcome::Missing, std::string(status.message())};
  Part part;
  part.trace = base::read_whole(file_.get());
  return part;
}

}  // namespace nexus::collector
