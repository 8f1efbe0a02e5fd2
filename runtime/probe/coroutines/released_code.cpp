// A profiled coroutine that release 0.1.0 has compiled reports only that it suspends and resumes. Its call is made of its own
// running stretches.
#include <nexus/abi.h>

#include "probe/calls/scope_edits.h"
#include "probe/scopes/call_labels.h"

using namespace nexus::probe;

NEXUS_API void nexus_profile_suspend(nexus_site* site, nexus_call* opaque) {
  auto* call = reinterpret_cast<ProfiledCall*>(opaque);
  if (tally_for(site) == nullptr || call->owner == ProfiledCall::kIgnored) return;
  Thread& thread = *current_thread;
  if (thread.cpu.first_call == reinterpret_cast<uint64_t>(call)) thread.cpu.first_call = 0;
  const Editing editing(thread, reinterpret_cast<uint64_t>(__builtin_frame_address(0)));
  nexus::wire::LabelsHandle labels = 0;
  const bool was_open = close_scope(thread, call, editing.is_nested(), labels);
  release_labels(labels);
  call->owner = was_open ? ProfiledCall::kSuspended : ProfiledCall::kIgnored;
  call->start = since(call->start, read_count());
}

NEXUS_API void nexus_profile_resume(nexus_site* site, nexus_call* opaque, void* frame) {
  auto* call = reinterpret_cast<ProfiledCall*>(opaque);
  nexus::wire::Tally* const tally = tally_for(site);
  if (tally == nullptr || call->owner != ProfiledCall::kSuspended) return;
  const ProfiledCall suspended = *call;
  enter_slowly(site, call, reinterpret_cast<uint64_t>(frame));
  if (call->owner == ProfiledCall::kIgnored) return;
  // It is the same call, so it keeps its id and is not counted again.
  --tally->calls;
  call->start -= suspended.start;
  call->id = suspended.id;
  if (Scope* scope = find_scope(*current_thread, reinterpret_cast<uint64_t>(call))) scope->id = suspended.id;
}
