#include "probe/trace/trace_lines.h"

#include "base/text.h"
#include "base/units.h"
#include "probe/core/clock.h"
#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/sites/sites.h"

namespace nexus::probe {
namespace {

constexpr std::string_view kWords[] = {"enter ", "exit ", "throw ", "suspend ", "resume "};

// Indentation stops growing at 16,384 levels.
constexpr size_t kIndentPieces = 8;
struct Spaces {
  char text[4096];
  constexpr Spaces() : text() { std::ranges::fill(text, ' '); }
};
constexpr Spaces kSpaces;

NEXUS_PER_PROCESS PerProcess<std::atomic<uint64_t>> first_line_ns;
NEXUS_PER_PROCESS PerProcess<std::atomic<uint32_t>> stderr_lock;

uint64_t since_first_event() {
  uint64_t first = first_line_ns->load();
  const uint64_t now = monotonic_ns();
  if (first == 0 && first_line_ns->compare_exchange_strong(first, now)) return 0;
  return now > first ? now - first : 0;
}

// A pipe keeps only short writes whole. If a holder never comes back from a signal handler, the others go on.
void write_whole(TraceState& trace, std::span<iovec> pieces) {
  if (trace.holds_stderr) return write_stderr(pieces);
  trace.holds_stderr = true;
  sys::signal_fence();
  sys::acquire(*stderr_lock, sys::kSecond);
  write_stderr(pieces);
  sys::release(*stderr_lock);
  sys::signal_fence();
  trace.holds_stderr = false;
}

}  // namespace

void write_trace_line(Thread& thread, TraceScope& scope, wire::EventKind kind, uint64_t depth,
                      uint64_t earlier_ns, std::string_view labels) {
  base::Text<48> before;
  base::Text<32> after;
  before << '[' << thread.tid << "] ";
  if ((scope.state & kTimedTrace) != 0) {
    const uint64_t now = since_first_event();
    before << '[' << now / sys::kSecond << '.';
    before.padded(now % sys::kSecond, 9) << "] ";
    if (kind == wire::EventKind::Enter || kind == wire::EventKind::Resume) scope.start = now - earlier_ns;
    if (kind == wire::EventKind::Exit || kind == wire::EventKind::Throw || earlier_ns != 0) {
      base::append_duration(after << " (", now - scope.start);
      after << ')';
    }
  }
  after << '\n';

  iovec pieces[kIndentPieces + 5];
  size_t count = 0;
  const auto add = [&](std::string_view text) {
    pieces[count++] = {const_cast<char*>(text.data()), text.size()};
  };
  add(before.view());
  for (size_t left = 2 * depth; left != 0 && count <= kIndentPieces; left -= pieces[count - 1].iov_len) {
    add({kSpaces.text, std::min(left, sizeof kSpaces.text)});
  }
  add(kWords[static_cast<size_t>(kind)]);
  add(program.traced.at(traced_index(scope.state))->printable_name);
  add(labels);
  add(after.view());
  write_whole(thread.trace, {pieces, count});
}

}  // namespace nexus::probe
