/* What the scope macros of <nexus/nexus.h> run as a block begins and ends. */
#ifndef NEXUS_SCOPE_H
#define NEXUS_SCOPE_H

#include "inline.h"

/* Code that is not optimised for speed calls the runtime. So does sanitized code, since the runtime is not. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(hwaddress_sanitizer) || \
    __has_feature(memory_sanitizer) || __has_feature(thread_sanitizer)
#define NEXUS_DETAIL_SANITIZED
#endif
#endif
#if defined(NEXUS_HAS_INLINE_PATH) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && \
    !defined(NEXUS_DETAIL_SANITIZED) && !defined(__SANITIZE_ADDRESS__) &&                     \
    !defined(__SANITIZE_HWADDRESS__) && !defined(__SANITIZE_THREAD__)
#define NEXUS_DETAIL_TRY_INLINE(attempt) __builtin_expect(!!(attempt), 1)
#else
#define NEXUS_DETAIL_TRY_INLINE(attempt) 0
#endif

#ifdef __cplusplus
#define NEXUS_DETAIL_STAND_IN inline __attribute__((visibility("hidden"), nothrow))
#else
#define NEXUS_DETAIL_STAND_IN static __inline__ __attribute__((unused))
#endif

/* Compilers move pure work past a branch at the end of a scope, so an exit's branches go into a function nearby. */
#ifdef __OPTIMIZE__
#define NEXUS_DETAIL_EXIT static __attribute__((noinline, nothrow))
#else
#define NEXUS_DETAIL_EXIT NEXUS_DETAIL_INLINE
#endif

#if defined(__cplusplus) && defined(__cpp_exceptions)
/* The Itanium C++ ABI's state of a thread. std::uncaught_exceptions needs C++17 and a header. */
struct nexus_detail_exceptions {
  void* caught;
  unsigned in_flight;
};
extern "C" nexus_detail_exceptions* nexus_detail_exceptions_of_thread() noexcept __asm__("__cxa_get_globals");
#define NEXUS_DETAIL_EXCEPTIONS() (&nexus_detail_exceptions_of_thread()->in_flight)
#else
#define NEXUS_DETAIL_EXCEPTIONS() NEXUS_DETAIL_NULL
#endif

struct nexus_detail_scope {
  struct nexus_inline_site* site;
  struct nexus_call* call;   /* null if the site was dormant at enter */
  const unsigned* in_flight; /* the thread's exceptions, or null */
  unsigned in_flight_at_enter;
  int is_written_as_dormant;
};

/* An ifunc resolver may run before the PLT works, and before the runtime's address is filled in. So calls go by that
 * address, and to a function that does nothing while it is null. */
#define NEXUS_DETAIL_CALL(function, stand_in, ...)           \
  __extension__({                                            \
    __typeof__(&(stand_in)) nexus_target = function;         \
    __asm__("" : "+r"(nexus_target));                        \
    nexus_target = nexus_target ? nexus_target : (stand_in); \
    __asm__("" : "+r"(nexus_target));                        \
    nexus_target(__VA_ARGS__);                               \
  })
NEXUS_DETAIL_STAND_IN void nexus_detail_skip_open(struct nexus_site* site, struct nexus_call* call,
                                                  void* frame) {
  (void)site, (void)call, (void)frame;
}
NEXUS_DETAIL_STAND_IN void nexus_detail_skip_close(struct nexus_site* site, struct nexus_call* call) {
  (void)site, (void)call;
}

#define NEXUS_DETAIL_STATE(of) __atomic_load_n(&(of)->site.state, __ATOMIC_ACQUIRE)
#define NEXUS_DETAIL_OFFSET(of) __atomic_load_n(&(of)->thread_offset, __ATOMIC_RELAXED)
#define NEXUS_DETAIL_THREAD(of) nexus_inline_thread(NEXUS_DETAIL_OFFSET(of))
/* Keeps the block's own loads and stores inside it. */
#define NEXUS_DETAIL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

NEXUS_DETAIL_INLINE struct nexus_detail_scope nexus_detail_open_profile(struct nexus_inline_site* site,
                                                                        struct nexus_call* call,
                                                                        const char* first_argument,
                                                                        void* frame) {
  struct nexus_detail_scope scope = {site, call, NEXUS_DETAIL_NULL, 0, 0};
  const nexus_u32 state = NEXUS_DETAIL_STATE(site);
  (void)first_argument;
  if (NEXUS_DETAIL_RARELY(state == NEXUS_SITE_DORMANT)) {
    scope.call = NEXUS_DETAIL_NULL;
  } else if (!NEXUS_DETAIL_TRY_INLINE(state != NEXUS_SITE_NEW &&
                                      nexus_inline_profile_enter(NEXUS_DETAIL_THREAD(site), state, call,
                                                                 NEXUS_DETAIL_ADDRESS(frame)))) {
    NEXUS_DETAIL_CALL(nexus_profile_enter, nexus_detail_skip_open, &site->site, call, frame);
  }
  NEXUS_DETAIL_FENCE();
  return scope;
}

NEXUS_DETAIL_EXIT void nexus_detail_exit_profile(struct nexus_inline_site* site, struct nexus_call* call) {
  const nexus_u64 offset = NEXUS_DETAIL_OFFSET(site);
  if (NEXUS_DETAIL_RARELY(!call) || NEXUS_DETAIL_RARELY(offset == 0)) return;
  if (!NEXUS_DETAIL_TRY_INLINE(nexus_inline_profile_exit(nexus_inline_thread(offset), call)))
    NEXUS_DETAIL_CALL(nexus_profile_exit, nexus_detail_skip_close, &site->site, call);
}

NEXUS_DETAIL_INLINE void nexus_detail_close_profile(struct nexus_detail_scope* scope) {
  NEXUS_DETAIL_FENCE();
  nexus_detail_exit_profile(scope->site, scope->call);
}

/* A scope that is written as dormant ("none", "NoEmit") has no more inline than its tests. The compiler settles which. */
NEXUS_DETAIL_INLINE struct nexus_detail_scope nexus_detail_open_trace(struct nexus_inline_site* site,
                                                                      struct nexus_call* call,
                                                                      const char* mode, void* frame) {
  struct nexus_detail_scope scope = {site, NEXUS_DETAIL_NULL, NEXUS_DETAIL_NULL, 0, 0};
  const nexus_u32 state = NEXUS_DETAIL_STATE(site);
  scope.is_written_as_dormant = mode && (mode[0] == 'n' || mode[0] == 'N');
  if (scope.is_written_as_dormant ? __builtin_expect(state == NEXUS_SITE_DORMANT, 1)
                                  : __builtin_expect(state == NEXUS_SITE_DORMANT, 0))
    return scope;
  scope.call = call;
  if (scope.is_written_as_dormant ||
      !NEXUS_DETAIL_TRY_INLINE(state != NEXUS_SITE_NEW &&
                               nexus_inline_trace_enter(&NEXUS_DETAIL_THREAD(site)->tracer, state, &call,
                                                        NEXUS_DETAIL_ADDRESS(frame), NEXUS_EVENT_ENTER))) {
    NEXUS_DETAIL_CALL(nexus_trace_enter, nexus_detail_skip_open, &site->site, call, frame);
    /* It may be too early for thread-local storage. */
    if (NEXUS_DETAIL_OFFSET(site) == 0) return scope;
  }
  scope.in_flight = NEXUS_DETAIL_EXCEPTIONS();
  if (scope.in_flight) scope.in_flight_at_enter = *scope.in_flight;
  NEXUS_DETAIL_FENCE();
  return scope;
}

NEXUS_DETAIL_INLINE void nexus_detail_report_exit(struct nexus_inline_site* site, struct nexus_call* call,
                                                  unsigned in_flight_at_enter) {
  const unsigned* in_flight;
  if (NEXUS_DETAIL_OFFSET(site) == 0) return;
  in_flight = NEXUS_DETAIL_EXCEPTIONS();
  NEXUS_DETAIL_CALL(in_flight && *in_flight != in_flight_at_enter ? nexus_trace_throw : nexus_trace_exit,
                    nexus_detail_skip_close, &site->site, call);
}

NEXUS_DETAIL_EXIT void nexus_detail_exit_trace(struct nexus_inline_site* site, struct nexus_call* call,
                                               const unsigned* in_flight, unsigned in_flight_at_enter) {
  const nexus_u64 offset = NEXUS_DETAIL_OFFSET(site);
  void* const frame = __builtin_frame_address(0);
  (void)in_flight, (void)frame;
  if (NEXUS_DETAIL_RARELY(!call) || NEXUS_DETAIL_RARELY(offset == 0)) return;
  if (!NEXUS_DETAIL_TRY_INLINE(nexus_inline_trace_exit(&nexus_inline_thread(offset)->tracer, &call,
                                                       NEXUS_DETAIL_ADDRESS(frame), NEXUS_EVENT_EXIT,
                                                       in_flight, in_flight_at_enter)))
    nexus_detail_report_exit(site, call, in_flight_at_enter);
}

NEXUS_DETAIL_INLINE void nexus_detail_close_trace(struct nexus_detail_scope* scope) {
  if (!scope->is_written_as_dormant) {
    NEXUS_DETAIL_FENCE();
    nexus_detail_exit_trace(scope->site, scope->call, scope->in_flight, scope->in_flight_at_enter);
  } else if (NEXUS_DETAIL_RARELY(scope->call)) {
    nexus_detail_report_exit(scope->site, scope->call, scope->in_flight_at_enter);
  }
}

#endif
