// check-trace [--events] FILE: fails unless the trace is well formed, and prints what it holds for FileCheck.
#include <exception>
#include <iostream>

#include "replay.h"

namespace {

void print_summary(const trace_check::Replay& replay) {
  uint64_t calls = 0;
  uint64_t open = 0;
  for (const auto& [name, totals] : replay.functions) {
    std::cout << "calls=" << totals.calls << " throws=" << totals.throws << " suspends=" << totals.suspends
              << " total_ns=" << totals.total_ns << " function=" << name << '\n';
  }
  for (const auto& [name, totals] : replay.async) {
    std::cout << "async slices=" << totals.calls << " ns=" << totals.total_ns
              << " arguments=" << totals.arguments << " of " << name << '\n';
  }
  size_t threads = 0;
  for (const auto& [tid, thread] : replay.threads) {
    std::cout << "tid=" << tid << " calls=" << thread.calls << " thread=" << thread.name << '\n';
    for (const auto& call : thread.open) std::cout << "  still open: " << call.function->first << '\n';
    threads += thread.calls != 0 ? 1 : 0;
    calls += thread.calls;
    open += thread.open.size();
  }
  std::cout << "total calls=" << calls << " open=" << open << " threads=" << threads
            << " max_depth=" << replay.max_depth << " other_lines=" << replay.other_lines
            << " process=" << replay.process_name << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const bool list_events = argc == 3 && std::string_view(argv[1]) == "--events";
  if (argc != 2 && !list_events) {
    std::cerr << "usage: check-trace [--events] FILE\n";
    return 2;
  }
  try {
    trace_check::Replay replay(list_events ? &std::cout : nullptr);
    trace_check::read_trace(argv[argc - 1], replay);
    print_summary(replay);
  } catch (const std::exception& flaw) {
    std::cerr << argv[argc - 1] << ": " << flaw.what() << '\n';
    return 1;
  }
}
