#include "probe/heap/hooks.h"

#include <algorithm>

#include "probe/core/demand.h"
#include "probe/heap/allocations.h"
#include "probe/heap/events.h"
#include "probe/heap/rates.h"

namespace nexus::probe {
namespace {

using wire::HeapEventKind;

enum class Call : uint8_t {
  Malloc,
  Calloc,
  Realloc,
  PosixMemalign,
  AlignedAlloc,
  Memalign,
  Mallocx,
  Rallocx,
  Free,
  FreeSized,
  FreeAlignedSized,
  Dallocx,
  Sdallocx,
};

// Each hook has a variable of its own, so that its call is one instruction.
template <auto Id>
constinit void* original = nullptr;

template <auto Id, class Result = void*, class... Arguments>
[[gnu::always_inline]] inline Result call_original(Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(original<Id>)(arguments...);
}

// The arguments that a hook only passes on are all words, whatever their types: alignments, flags and tags.
using Word = uintptr_t;

template <auto Id, class... Rest>
[[gnu::noinline]] void* hooked_allocate(size_t size, Rest... rest) {
  return note_allocation(call_original<Id>(size, rest...), size);
}

template <auto Id>
[[gnu::noinline]] void* hooked_allocate_aligned(size_t alignment, size_t size) {
  return note_allocation(call_original<Id>(alignment, size), size);
}

[[gnu::noinline]] void* hooked_calloc(size_t count, size_t size) {
  return note_allocation(call_original<Call::Calloc>(count, size), count * size);
}

[[gnu::noinline]] int hooked_posix_memalign(void** block, size_t alignment, size_t size) {
  const int error = call_original<Call::PosixMemalign, int>(block, alignment, size);
  if (error == 0) note_allocation(*block, size);
  return error;
}

// The old block's address can be another thread's before realloc returns.
template <auto Id, class... Rest>
[[gnu::noinline]] void* hooked_realloc(void* old, size_t size, Rest... rest) {
  const auto address = reinterpret_cast<uint64_t>(old);
  const bool was_sampled = sampled_blocks.has(address);
  if (was_sampled) send_block_event(HeapEventKind::Resize, address);
  void* const block = call_original<Id>(old, size, rest...);
  if (was_sampled && block == nullptr && size != 0) send_block_event(HeapEventKind::ResizeFailed, address);
  return note_allocation(block, size);
}

template <auto Id, class... Rest>
[[gnu::noinline, gnu::cold]] void free_sampled(void* block, Rest... rest) {
  send_block_event(HeapEventKind::Free, reinterpret_cast<uint64_t>(block));
  call_original<Id, void>(block, rest...);
}

template <auto Id, class... Rest>
void hooked_free(void* block, Rest... rest) {
  if (sampled_blocks.has(reinterpret_cast<uint64_t>(block))) [[unlikely]]
    return free_sampled<Id>(block, rest...);
  call_original<Id, void>(block, rest...);
}

// When memory is short, the library's own operator takes over: it calls the new handler and throws. Its malloc is hooked.
template <auto Id, class... Rest>
[[gnu::noinline]] void* hooked_new(size_t size, Rest... rest) {
  void* const block = call_original<Call::Malloc>(std::max<size_t>(size, 1));
  return block != nullptr ? note_allocation(block, size) : call_original<Id>(size, rest...);
}

// While no request wants allocations, this does the work of the library's operator new, whose name it has in stacks.
// It so passes by the hook on malloc, which makes up for the test that has led here.
void* idle_new(size_t size) asm("_Znwm.idle");
[[gnu::noinline]] void* idle_new(size_t size) {
  void* const block = size != 0 ? call_original<Call::Malloc>(size) : nullptr;
  return block != nullptr ? block : call_original<0>(size);
}

template <auto Id, class... Rest>
[[gnu::noinline]] void* hooked_aligned_new(size_t size, size_t alignment, Rest... rest) {
  void* block = nullptr;
  if (call_original<Call::PosixMemalign, int>(&block, std::max(alignment, sizeof block),
                                              std::max<size_t>(size, 1)) != 0) {
    return call_original<Id>(size, alignment, rest...);
  }
  return note_allocation(block, size);
}

template <class Function>
void* address_of(Function* function) {
  return reinterpret_cast<void*>(function);
}

// With `listen`, this comes before each hook that allocates. It has no frame, so the hook sees the program's call.
template <auto Idle, auto Function>
struct Gate;
template <auto Idle, class Result, class... Arguments, Result (*Function)(Arguments...)>
struct Gate<Idle, Function> {
  static Result enter(Arguments... arguments) {
    if (hooks_are_idle()) [[likely]]
      return Idle(arguments...);
    return has_new_request() ? begin(arguments...) : Function(arguments...);
  }
  [[gnu::noinline, gnu::cold]] static Result begin(Arguments... arguments) {
    take_up_request();
    return Function(arguments...);
  }
};

template <auto Id, class Result, class... Arguments>
consteval auto passing_on(Result (* /*like*/)(Arguments...)) {
  return call_original<Id, Result, Arguments...>;
}

template <auto Id, auto Function, auto Idle = passing_on<Id>(Function)>
void* gated() {
  return listens() ? address_of(Gate<Idle, Function>::enter) : address_of(Function);
}

template <auto Id, auto Function>
QuickHook allocating(const char* symbol) {
  return {symbol, &original<Id>, gated<Id, Function>()};
}

template <auto Id, class... Rest>
QuickHook freeing(const char* symbol) {
  return {symbol, &original<Id>, address_of(hooked_free<Id, Rest...>)};
}

template <int Id, class... Rest>
QuickHook plain_new(const char* symbol) {
  return {symbol, &original<Id>, gated<Id, hooked_allocate<Id, Rest...>>(),
          gated<Id, hooked_new<Id, Rest...>>()};
}

QuickHook commonest_new() {
  QuickHook hook = plain_new<0>("_Znwm");
  hook.direct_hook = gated<0, hooked_new<0>, idle_new>();
  return hook;
}

template <int Id, class... Rest>
QuickHook aligned_new(const char* symbol) {
  return {symbol, &original<Id>, gated<Id, hooked_allocate<Id, size_t, Rest...>>(),
          gated<Id, hooked_aligned_new<Id, Rest...>>()};
}

template <int Id, class... Rest>
QuickHook any_delete(const char* symbol) {
  return {symbol, &original<Id>, address_of(hooked_free<Id, Rest...>), address_of(hooked_free<Call::Free>)};
}

}  // namespace

std::optional<QuickHook> find_quick_hook(std::string_view symbol) {
  const QuickHook all[] = {
      allocating<Call::Malloc, hooked_allocate<Call::Malloc>>("malloc"), freeing<Call::Free>("free"),
      allocating<Call::Calloc, hooked_calloc>("calloc"),
      allocating<Call::Realloc, hooked_realloc<Call::Realloc>>("realloc"),
      allocating<Call::PosixMemalign, hooked_posix_memalign>("posix_memalign"),
      allocating<Call::AlignedAlloc, hooked_allocate_aligned<Call::AlignedAlloc>>("aligned_alloc"),
      allocating<Call::Memalign, hooked_allocate_aligned<Call::Memalign>>("memalign"),
      freeing<Call::FreeSized, Word>("free_sized"),
      freeing<Call::FreeAlignedSized, Word, Word>("free_aligned_sized"),
      // Programs mix jemalloc's own functions with malloc and free.
      allocating<Call::Mallocx, hooked_allocate<Call::Mallocx, Word>>("mallocx"),
      allocating<Call::Rallocx, hooked_realloc<Call::Rallocx, Word>>("rallocx"),
      freeing<Call::Dallocx, Word>("dallocx"), freeing<Call::Sdallocx, Word, Word>("sdallocx"),
      // The numbers only tell the operators' hooks apart.
      commonest_new(), plain_new<1>("_Znam"), plain_new<2, Word>("_ZnwmRKSt9nothrow_t"),
      plain_new<3, Word>("_ZnamRKSt9nothrow_t"), aligned_new<4>("_ZnwmSt11align_val_t"),
      aligned_new<5>("_ZnamSt11align_val_t"), aligned_new<6, Word>("_ZnwmSt11align_val_tRKSt9nothrow_t"),
      aligned_new<7, Word>("_ZnamSt11align_val_tRKSt9nothrow_t"), any_delete<8>("_ZdlPv"),
      any_delete<9>("_ZdaPv"), any_delete<10, Word>("_ZdlPvm"), any_delete<11, Word>("_ZdaPvm"),
      any_delete<12, Word>("_ZdlPvRKSt9nothrow_t"), any_delete<13, Word>("_ZdaPvRKSt9nothrow_t"),
      any_delete<14, Word>("_ZdlPvSt11align_val_t"), any_delete<15, Word>("_ZdaPvSt11align_val_t"),
      any_delete<16, Word, Word>("_ZdlPvmSt11align_val_t"),
      any_delete<17, Word, Word>("_ZdaPvmSt11align_val_t"),
      any_delete<18, Word, Word>("_ZdlPvSt11align_val_tRKSt9nothrow_t"),
      any_delete<19, Word, Word>("_ZdaPvSt11align_val_tRKSt9nothrow_t")};
  const QuickHook* const found = std::ranges::find(all, symbol, &QuickHook::symbol);
  return found != std::end(all) ? std::optional(*found) : std::nullopt;
}

}  // namespace nexus::probe
