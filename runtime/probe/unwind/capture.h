#pragma once

#include <cstdint>

#include "probe/core/thread.h"
#include "wire/record.h"

namespace nexus::probe {

struct Bill {
  wire::SampleKind kind = wire::SampleKind::Running;
  uint64_t weight_ns = 0;
  uint64_t waited_ns = 0;
  uint64_t begun_by = UINT64_MAX;  // a count; later calls get none of it
};

// Records a sample of the code at `registers`, if any profile wants it. Signals must be blocked.
void capture(Thread& thread, const wire::Registers& registers, const Bill& bill);

// Where the function that asks will return to.
[[gnu::always_inline]] inline wire::Registers callers_registers() {
  const auto frame = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  return {cpu::strip_signature(StackReader::word(frame + 8)),
          reinterpret_cast<uint64_t>(__builtin_dwarf_cfa()), StackReader::word(frame), 0};
}

// Shows the collector the caller's stack once per thread, so that the rules for its outermost frames are known before
// a sample is too deep for a copy to reach them. Signals must be blocked.
void introduce_stack(Thread& thread);

}  // namespace nexus::probe
