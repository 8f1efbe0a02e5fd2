#include "probe/heap/general_hooks.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <cwchar>

#include "probe/heap/allocations.h"
#include "probe/heap/events.h"
#include "probe/heap/rates.h"
#include "probe/modules/namespaces.h"

namespace nexus::probe {

// No function of an allocator has more than six arguments, and none has one of floating point. So each hook's entry puts its
// number into the register of the first of those, and jumps here.
uint64_t general_hook(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, double number);
void general_hook_entries();

#define NEXUS_GENERAL_HOOKS 512
#define NEXUS_REPEAT(count) ".rept " __STRING(count) "\n"
#if defined(__x86_64__)
#define NEXUS_HOOK_ENTRY "endbr64\n mov $.Lnexus_hook, %eax\n jmp 1f\n"
#define NEXUS_HOOK_JUMP "movq %rax, %xmm0\n jmp _ZN5nexus5probe12general_hookEmmmmmmd\n"
#else
#define NEXUS_HOOK_ENTRY "hint 34\n mov x16, .Lnexus_hook\n b 1f\n"
#define NEXUS_HOOK_JUMP "fmov d0, x16\n b _ZN5nexus5probe12general_hookEmmmmmmd\n"
#endif
// clang-format off
asm(".pushsection .text\n"
    ".balign 16\n"
    ".globl _ZN5nexus5probe20general_hook_entriesEv\n"
    ".hidden _ZN5nexus5probe20general_hook_entriesEv\n"
    ".type _ZN5nexus5probe20general_hook_entriesEv, %function\n"
    "_ZN5nexus5probe20general_hook_entriesEv:\n"
    ".cfi_startproc\n"
    ".set .Lnexus_hook, 0\n"
    NEXUS_REPEAT(NEXUS_GENERAL_HOOKS)
    NEXUS_HOOK_ENTRY
    ".balign 16\n"
    ".set .Lnexus_hook, .Lnexus_hook + 1\n"
    ".endr\n"
    "1:" NEXUS_HOOK_JUMP
    ".cfi_endproc\n"
    ".size _ZN5nexus5probe20general_hook_entriesEv, . - _ZN5nexus5probe20general_hook_entriesEv\n"
    ".popsection\n");
// clang-format on

namespace {

constexpr size_t kEntrySize = 16;
constinit GeneralHook general_hooks[NEXUS_GENERAL_HOOKS]{};

// The hook whose function is running. An exception leaves it set, so it counts only while its return address is in place.
struct OpenHook {
  uint64_t frame;
  uint64_t return_address;
};
NEXUS_THREAD_LOCAL OpenHook open_hook{};
constexpr uint64_t kDeepestAllocator = 32 << 10;

// The first is 0, for Usage::kNone.
using HookArguments = uint64_t[7];

[[gnu::always_inline]] inline uint64_t pass_on(const GeneralHook& hook, const HookArguments& words) {
  using Function = uint64_t (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  return reinterpret_cast<Function>(hook.original)(words[1], words[2], words[3], words[4], words[5],
                                                   words[6]);
}

// Calls the allocator so that the hooks which it reaches count nothing. Those of hooks.h take their slow path, which asks is_inside_allocator.
[[gnu::always_inline]] inline uint64_t pass_on_alone(const GeneralHook& hook, const HookArguments& words) {
  const auto frame = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  HeapState& heap = current_thread->heap;
  const Scope* const quick_end = heap.quick_end.load(std::memory_order_relaxed);
  if (quick_end != nullptr) heap.interrupt();
  open_hook = {frame, StackReader::word(frame + 8)};
  const uint64_t result = pass_on(hook, words);
  open_hook.frame = 0;
  if (quick_end != nullptr && heap.epoch == heap_epoch.load(std::memory_order_relaxed))
    heap.quick_end.store(quick_end, std::memory_order_relaxed);
  return result;
}

[[gnu::noinline]] void free_all_of_heap(const GeneralHook& hook, uint64_t heap) {
  // The start of mimalloc's mi_heap_area_t.
  struct Area {
    uint64_t blocks;
    size_t reserved;
  };
  using Visit = bool (*)(uint64_t, const Area*, void*, size_t, void*);
  const Visit free_area = [](uint64_t, const Area* area, void*, size_t, void*) {
    sampled_blocks.for_each(area->blocks, area->blocks + area->reserved,
                            [](uint64_t block) { send_block_event(wire::HeapEventKind::Free, block); });
    return true;
  };
  if (heap != 0 && hook.visit_blocks != nullptr)
    reinterpret_cast<bool (*)(uint64_t, bool, Visit, void*)>(hook.visit_blocks)(heap, false, free_area,
                                                                                nullptr);
}

// A product that overflows is too large for any allocator.
[[gnu::always_inline]] inline uint64_t asked_size(const Usage& usage, const HookArguments& words) {
  uint64_t size = words[usage.size];
  return usage.count != Usage::kNone && __builtin_mul_overflow(size, words[usage.count], &size) ? UINT64_MAX
                                                                                                : size;
}

uint64_t size_of_text(const Usage& usage, uint64_t block) {
  return usage.outcome == Outcome::WideText
             ? sizeof(wchar_t) * (std::wcslen(reinterpret_cast<const wchar_t*>(block)) + 1)
             : std::strlen(reinterpret_cast<const char*>(block)) + 1;
}

[[gnu::always_inline]] inline uint64_t stored_block(const Usage& usage, const HookArguments& words) {
  const auto* const place = reinterpret_cast<const uint64_t*>(words[usage.stored_block]);
  return place != nullptr ? *place : 0;
}

// 0 if the call has made none.
[[gnu::always_inline]] inline uint64_t new_block(const Usage& usage, const HookArguments& words,
                                                 uint64_t result) {
  if (usage.outcome == Outcome::Error) return static_cast<int>(result) == 0 ? stored_block(usage, words) : 0;
  if (usage.outcome == Outcome::NewSize) return result >= words[usage.size] ? words[usage.old_block] : 0;
  return words[usage.buffer] == 0 ? result : 0;
}

[[gnu::always_inline]] inline uint64_t allocate_through(const GeneralHook& hook, const HookArguments& words) {
  const Usage& usage = hook.usage;
  const uint64_t old =
      usage.old_block == usage.stored_block ? stored_block(usage, words) : words[usage.old_block];
  const bool was_sampled = old != 0 && sampled_blocks.has(old);
  if (was_sampled) send_block_event(wire::HeapEventKind::Resize, old);
  const uint64_t result = pass_on_alone(hook, words);
  const uint64_t block = new_block(usage, words, result);
  const uint64_t size = asked_size(usage, words);
  if (block != 0) {
    note_allocation(reinterpret_cast<void*>(block),
                    usage.size != Usage::kNone ? size : size_of_text(usage, block));
  } else if (was_sampled && size != 0 && usage.outcome != Outcome::BlockOrFrees) {
    send_block_event(wire::HeapEventKind::ResizeFailed, old);
  }
  return result;
}

}  // namespace

[[gnu::used]] uint64_t general_hook(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f,
                                    double number) {
  const GeneralHook& hook = general_hooks[std::bit_cast<uint64_t>(number)];
  const HookArguments words = {0, a, b, c, d, e, f};
  if (hook.usage.outcome == Outcome::Frees) {
    if (sampled_blocks.has(a)) [[unlikely]]
      send_block_event(wire::HeapEventKind::Free, a);
  } else if (hook.usage.outcome == Outcome::FreesHeap) [[unlikely]] {
    free_all_of_heap(hook, a);
  } else if (!hooks_are_idle() && !is_inside_allocator(reinterpret_cast<uint64_t>(__builtin_dwarf_cfa()))) {
    if (has_new_request()) [[unlikely]]
      take_up_request();
    return allocate_through(hook, words);
  }
  return pass_on(hook, words);
}

bool is_inside_allocator(uint64_t stack_pointer) {
  const uint64_t frame = open_hook.frame;
  return frame - stack_pointer < kDeepestAllocator &&
         StackReader::word(frame + 8) == open_hook.return_address;
}

void* GeneralHook::entry() const {
  return reinterpret_cast<char*>(general_hook_entries) + (kEntrySize * (this - general_hooks));
}

GeneralHook* take_general_hook(const Module& module, const Definition& definition) {
  const uint64_t function = module.address_of(*definition.symbol);
  // A library that is loaded again and again often has the same address.
  GeneralHook* hook =
      std::ranges::find(general_hooks, reinterpret_cast<void*>(function), &GeneralHook::original);
  if (hook == std::end(general_hooks)) hook = std::ranges::find(general_hooks, 0, &GeneralHook::function);
  if (hook == std::end(general_hooks)) return nullptr;
  const Elf64_Sym* const visit =
      definition.usage.outcome == Outcome::FreesHeap ? module.find("mi_heap_visit_blocks") : nullptr;
  *hook = {function, reinterpret_cast<void*>(function), definition.usage,
           visit != nullptr ? reinterpret_cast<void*>(module.address_of(*visit)) : nullptr, nullptr};
  return hook;
}

void sweep_general_hooks() {
  const auto is_loaded = [](const Elf64_Dyn* dynamic) {
    for (const LoaderList* list = first_loader_list(); list != nullptr; list = list->next()) {
      for (const link_map* map = list->r_map; map != nullptr; map = map->l_next) {
        if (map->l_ld == dynamic) return true;
      }
    }
    return false;
  };
  for (GeneralHook& hook : general_hooks) {
    if (hook.lasts_while != nullptr && !is_loaded(hook.lasts_while)) hook = {};
  }
}

}  // namespace nexus::probe
