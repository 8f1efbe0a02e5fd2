// One process has one runtime. More copies come with dlmopen, and with libraries that hold libnexus_rt.a. Each of those makes
// its functions jump to the first copy's, and does nothing else. So there is one session, one handler and one set of files.
#include <dlfcn.h>
#include <nexus/abi.h>

#include "probe/core/process.h"
#include "probe/lifecycle/lifecycle.h"
#include "probe/modules/detour.h"
#include "probe/modules/namespaces.h"
#include "probe/modules/notes.h"

// Weak, so that a static program does not link the loader for it.
extern "C" [[gnu::weak]] void* open_in_namespace(Lmid_t, const char*, int) __asm__("dlmopen");

namespace nexus::probe {

// Copies of different versions read each other's, so this layout is fixed.
struct EntryPoint {
  const char* name;
  void (*function)();
};
// Null until this copy is the process's runtime. Its last entry has no name.
[[gnu::used, gnu::visibility("hidden")]] constinit const EntryPoint* offered_entry_points __asm__(
    "nexus_offered_entry_points") = nullptr;

// The symbols of a copy may be hidden, so a note holds the distance from itself to that variable.
#define NEXUS_NOTE_RUNTIME 0x100
#define NEXUS_WORD(number) ".long " __STRING(number) "\n"
// clang-format off
asm(".pushsection .note.nexus.runtime, \"a\", %note\n"
    ".balign 4\n"
    "1: .long 6, 4\n"
    NEXUS_WORD(NEXUS_NOTE_RUNTIME)
    ".asciz \"" NEXUS_NOTE_OWNER "\"\n"
    ".balign 4\n"
    ".long nexus_offered_entry_points - 1b\n"
    ".popsection\n");
// clang-format on

namespace {

#define NEXUS_ENTRY_POINT(name) {#name, reinterpret_cast<void (*)()>(name)}

// All of <nexus/abi.h>. A test holds this list to what the library exports.
const EntryPoint* own_entry_points() {
  const EntryPoint all[] = {
      NEXUS_ENTRY_POINT(nexus_after_longjmp),
      NEXUS_ENTRY_POINT(nexus_context_capture),
      NEXUS_ENTRY_POINT(nexus_context_switch),
      NEXUS_ENTRY_POINT(nexus_flush),
      NEXUS_ENTRY_POINT(nexus_pause),
      NEXUS_ENTRY_POINT(nexus_profile_enter),
      NEXUS_ENTRY_POINT(nexus_profile_exit),
      NEXUS_ENTRY_POINT(nexus_profile_resume),
      NEXUS_ENTRY_POINT(nexus_profile_suspend),
      NEXUS_ENTRY_POINT(nexus_resume),
      NEXUS_ENTRY_POINT(nexus_trace_enter),
      NEXUS_ENTRY_POINT(nexus_trace_exit),
      NEXUS_ENTRY_POINT(nexus_trace_resume),
      NEXUS_ENTRY_POINT(nexus_trace_suspend),
      NEXUS_ENTRY_POINT(nexus_trace_throw),
      NEXUS_ENTRY_POINT(nexus_coroutine_await),
      NEXUS_ENTRY_POINT(nexus_coroutine_defer),
      NEXUS_ENTRY_POINT(nexus_coroutine_enter),
      NEXUS_ENTRY_POINT(nexus_coroutine_exit),
      NEXUS_ENTRY_POINT(nexus_coroutine_offset),
      NEXUS_ENTRY_POINT(nexus_coroutine_resume),
      NEXUS_ENTRY_POINT(nexus_coroutine_suspend),
      NEXUS_ENTRY_POINT(nexus_coroutine_suspended),
      NEXUS_ENTRY_POINT(nexus_trace_await),
      NEXUS_ENTRY_POINT(nexus_trace_defer),
      NEXUS_ENTRY_POINT(nexus_put_int),
      NEXUS_ENTRY_POINT(nexus_put_uint),
      NEXUS_ENTRY_POINT(nexus_put_text),
      NEXUS_ENTRY_POINT(nexus_put_string),
      NEXUS_ENTRY_POINT(nexus_put_size),
      NEXUS_ENTRY_POINT(nexus_key_of),
      NEXUS_ENTRY_POINT(nexus_trace_expect_labels),
      NEXUS_ENTRY_POINT(nexus_work_offset),
      NEXUS_ENTRY_POINT(nexus_work_sample),
  };
  static constinit EntryPoint own[std::size(all) + 1]{};
  const Module module = own_module();
  std::ranges::transform(all, own, [&](EntryPoint entry) {
    // An exported name may have been bound to another copy.
    if (const Elf64_Sym* symbol = module.find(entry.name))
      entry.function = reinterpret_cast<void (*)()>(module.address_of(*symbol));
    return entry;
  });
  return own;
}

const EntryPoint* find_first_copy() {
  const EntryPoint* found = nullptr;
  for_each_note(
      NEXUS_NOTE_RUNTIME, [&](const Module& /*module*/, const char* note, std::string_view description) {
        int32_t distance = 0;
        if (found != nullptr || description.size() != sizeof distance) return;
        std::memcpy(&distance, description.data(), sizeof distance);
        found = *reinterpret_cast<const EntryPoint* const*>(reinterpret_cast<intptr_t>(note) + distance);
      });
  return found;
}

// Only the program's own libc tells of its forks, its threads' ends and its exit.
bool load_beside_program() {
  const Module module = own_module();
  return !Namespace::of_program().is_own() && module.soname().starts_with("libnexus_rt.") &&
         open_in_namespace != nullptr && open_in_namespace(LM_ID_BASE, module.path(), RTLD_NOW) != nullptr;
}

bool hand_over(const EntryPoint* own, const EntryPoint* first) {
  for (; own->name != nullptr; ++own) {
    for (const EntryPoint* other = first; other->name != nullptr; ++other) {
      if (std::strcmp(own->name, other->name) == 0 &&
          replace_function(reinterpret_cast<uint64_t>(own->function),
                           reinterpret_cast<void*>(other->function)) != 0) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

bool hand_over_to_first_copy() {
  const EntryPoint* const own = own_entry_points();
  const EntryPoint* first = find_first_copy();
  // A call that came before the constructor has started this copy for good.
  const bool has_started = distance_to_process.load() != 0;
  if (first == nullptr && !has_started && load_beside_program()) first = find_first_copy();
  if (first == nullptr) offered_entry_points = own;
  return first != nullptr && !has_started && hand_over(own, first);
}

}  // namespace nexus::probe
