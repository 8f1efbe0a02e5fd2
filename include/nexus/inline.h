/* The common path of enter and exit, as code that runs in the caller. The scope macros and the
 * runtime compile these functions, and the plugin emits the same steps. Programs use <nexus/nexus.h>.
 *
 * Each function either does the whole event, or returns 0, and the caller then calls the function of that name in
 * <nexus/abi.h>. A signal handler may make calls of its own between any two steps, so their order is part of the ABI.
 * A thread whose nexus_thread is all zero always calls the runtime, so a later runtime need not keep this layout in use. */
#ifndef NEXUS_INLINE_H
#define NEXUS_INLINE_H

#include "abi.h"

typedef __UINT32_TYPE__ nexus_u32; /* NOLINT(modernize-use-using) */
typedef __UINT64_TYPE__ nexus_u64; /* NOLINT(modernize-use-using) */

/* The caller tests the state once, before enter, and makes the rest of the call's events only if that was not DORMANT.
 * So the runtime may wake the site at any moment, and put a trace site back to sleep. */
struct nexus_inline_site {
  struct nexus_site site;
  /* From the thread pointer to a pointer to the thread's nexus_thread. It is 0 until the site has first been awake, and
   * so also while there is no thread-local storage. It is set before the state. */
  nexus_u64 thread_offset;
};

/* The calls of one profiled function on one thread. Times are counts of the CPU's counter. */
#define NEXUS_RECENT_CALLS 48
struct __attribute__((may_alias)) nexus_tally {
  nexus_u64 open_since; /* 0 if no call is open */
  nexus_u64 slow;       /* nonzero leaves the next enter to the runtime */
  nexus_u64 timed;
  nexus_u64 calls;
  nexus_u64 threshold; /* a call this long is left to the runtime; at most 2^32 */
  nexus_u64 recent_count;
  nexus_u32 recent[NEXUS_RECENT_CALLS]; /* durations */
};

/* An open call. Each list starts with a sentinel, whose frame is all ones for profiles and 0 for traces. */
struct __attribute__((may_alias)) nexus_scope {
  nexus_u64 call; /* the address of its nexus_call; 0 while the entry is unused or half done */
  nexus_u64 frame;
  nexus_u64 return_address;
  nexus_u64 start; /* of a profiled call; 1 if it is not timed */
  nexus_u64 reserved;
  nexus_u32 state;  /* of its site, at enter */
  nexus_u32 labels; /* the runtime's own; inline code leaves it alone */
};

/* A trace site's state is a function's number above this flag. An event is that number above 40 bits of the counter. */
#define NEXUS_TRACE_TIMED 1u
#define NEXUS_EVENT_COUNT_BITS 40
#define NEXUS_EVENT_ENTER 0ul
#define NEXUS_EVENT_EXIT (1ul << 61)
#define NEXUS_NO_WRITER 1u
#define NEXUS_NEAR_FRAME 4096u /* a frame less than this above a live one can be read */

struct __attribute__((may_alias)) nexus_tracer {
  nexus_u64 writer; /* NEXUS_NO_WRITER, or the frame that is writing an event; 0 if there is no ring */
  struct nexus_scope* top;
  /* An allowance of `room` events, from the position `start` on, may go to `events`. The runtime keeps it small enough for
   * the list, and for the exits of all open calls. A signal handler that meets a writer sets `room` to 0. */
  nexus_u64* position;
  nexus_u64 start;
  nexus_u64 room;
  nexus_u64* events;
};

struct __attribute__((may_alias)) nexus_thread {
  struct nexus_tally** tallies; /* by a profile site's state; some are null */
  nexus_u32 tally_count;
  struct nexus_scope* top;
  struct nexus_scope* last;
  struct nexus_tracer tracer;
};

/* In a nexus_call's second word: the call has been unlisted, and the runtime is to add the duration in the first. */
#define NEXUS_CALL_ENDED 3u

#ifdef __cplusplus
#define NEXUS_DETAIL_NULL nullptr
#define NEXUS_DETAIL_INLINE inline __attribute__((always_inline))
#define NEXUS_DETAIL_CAST(type, value) reinterpret_cast<type>(value)
#define NEXUS_DETAIL_NARROW(value) static_cast<nexus_u32>(value)
#else
#define NEXUS_DETAIL_NULL ((void*)0)
#define NEXUS_DETAIL_INLINE static __inline__ __attribute__((always_inline, unused))
#define NEXUS_DETAIL_CAST(type, value) ((type)(value))
#define NEXUS_DETAIL_NARROW(value) ((nexus_u32)(value))
#endif
/* One comparison of a difference that may wrap tests both ends of a range. */
#ifdef __clang__
#define NEXUS_DETAIL_WRAPS __attribute__((no_sanitize("integer")))
#else
#define NEXUS_DETAIL_WRAPS
#endif
#define NEXUS_DETAIL_RARELY(condition) __builtin_expect(!!(condition), 0)
#define NEXUS_DETAIL_ADDRESS(pointer) NEXUS_DETAIL_CAST(nexus_u64, pointer)
#define NEXUS_DETAIL_RETURN_ADDRESS(frame) NEXUS_DETAIL_CAST(const volatile nexus_u64*, frame)[1]

#if defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))
#define NEXUS_HAS_INLINE_PATH

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wunsafe-buffer-usage"
#pragma clang diagnostic ignored "-Wused-but-marked-unused"
#endif

/* This is assembly so that no compiler remembers the thread across a call, which a fiber may end on another. */
NEXUS_DETAIL_INLINE volatile struct nexus_thread* nexus_inline_thread(nexus_u64 offset) {
  volatile struct nexus_thread* thread;
#ifdef __x86_64__
  __asm__ __volatile__("mov {%%fs:(%1), %0|%0, qword ptr fs:[%1]}" : "=r"(thread) : "r"(offset));
#else
  __asm__ __volatile__("mrs %0, tpidr_el0\n\tldr %0, [%0, %1]" : "=&r"(thread) : "r"(offset));
#endif
  return thread;
}

/* Its callers expect not to read it: a jump is free beside the counter, but not in a call that reads none. */
NEXUS_DETAIL_INLINE nexus_u64 nexus_inline_counter(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  nexus_u64 count;
  __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(count));
  return count;
#endif
}

NEXUS_DETAIL_INLINE int nexus_inline_profile_enter(volatile struct nexus_thread* thread, nexus_u32 state,
                                                   volatile struct nexus_call* call, nexus_u64 frame) {
  volatile struct nexus_tally* tally;
  struct nexus_scope* outer;
  volatile struct nexus_scope* scope;
  nexus_u64 start = 1;
  if (NEXUS_DETAIL_RARELY(state >= thread->tally_count)) return 0;
  tally = thread->tallies[state];
  if (NEXUS_DETAIL_RARELY(!tally) || NEXUS_DETAIL_RARELY(tally->open_since | tally->slow)) return 0;
  outer = thread->top;
  if (NEXUS_DETAIL_RARELY(frame >= outer->frame) || NEXUS_DETAIL_RARELY(outer >= thread->last)) return 0;

  scope = outer + 1;
  scope->call = NEXUS_DETAIL_ADDRESS(call);
  scope->frame = frame;
  scope->return_address = NEXUS_DETAIL_RETURN_ADDRESS(frame);
  scope->state = state;
  call->private1 = NEXUS_DETAIL_ADDRESS(thread);
  if (NEXUS_DETAIL_RARELY(tally->timed)) {
    start = nexus_inline_counter();
    call->private0 = start;
  }
  scope->start = start;
  thread->top = outer + 1;
  /* A signal handler's call may have used the entry until now. */
  if (NEXUS_DETAIL_RARELY(scope->call != NEXUS_DETAIL_ADDRESS(call))) {
    thread->top = outer;
    return 0;
  }
  tally->open_since = start;
  tally->calls = tally->calls + 1;
  return 1;
}

NEXUS_DETAIL_INLINE NEXUS_DETAIL_WRAPS int nexus_inline_profile_exit(volatile struct nexus_thread* thread,
                                                                     volatile struct nexus_call* call) {
  struct nexus_scope* const top = thread->top;
  volatile struct nexus_scope* const scope = top;
  volatile struct nexus_tally* tally;
  if (NEXUS_DETAIL_RARELY(!top) || NEXUS_DETAIL_RARELY(scope->call != NEXUS_DETAIL_ADDRESS(call))) return 0;
  tally = thread->tallies[scope->state];
  scope->call = 0;
  if (NEXUS_DETAIL_RARELY(tally->timed)) {
    const nexus_u64 duration = nexus_inline_counter() - scope->start;
    const nexus_u64 count = tally->recent_count;
    if (NEXUS_DETAIL_RARELY(duration >= tally->threshold) ||
        NEXUS_DETAIL_RARELY(count >= NEXUS_RECENT_CALLS)) {
      call->private0 = duration;
      call->private1 = NEXUS_CALL_ENDED;
      return 0;
    }
    tally->recent[count] = NEXUS_DETAIL_NARROW(duration);
    __atomic_store_n(&tally->recent_count, count + 1, __ATOMIC_RELEASE);
  }
  __atomic_store_n(&tally->open_since, 0, __ATOMIC_RELEASE);
  thread->top = top - 1;
  return 1;
}

/* An event that is being written. */
struct nexus_detail_event {
  volatile nexus_u64* position;
  nexus_u64 number, index;
  struct nexus_scope* top;
};

NEXUS_DETAIL_INLINE int nexus_detail_decline(volatile struct nexus_tracer* tracer) {
  tracer->writer = NEXUS_NO_WRITER;
  return 0;
}

NEXUS_DETAIL_INLINE NEXUS_DETAIL_WRAPS int nexus_detail_begin_event(volatile struct nexus_tracer* tracer,
                                                                    nexus_u64 frame,
                                                                    struct nexus_detail_event* event) {
  if (NEXUS_DETAIL_RARELY(tracer->writer != NEXUS_NO_WRITER)) return 0;
  tracer->writer = frame;
  event->position = tracer->position;
  event->number = *event->position;
  event->index = event->number - tracer->start;
  if (NEXUS_DETAIL_RARELY(event->index >= tracer->room)) return nexus_detail_decline(tracer);
  event->top = tracer->top;
  return 1;
}

NEXUS_DETAIL_INLINE void nexus_detail_send_event(volatile struct nexus_tracer* tracer,
                                                 const struct nexus_detail_event* event, nexus_u64 kind,
                                                 nexus_u64 state) {
  volatile nexus_u64* const events = tracer->events;
  nexus_u64 word = kind | state >> 1 << NEXUS_EVENT_COUNT_BITS;
  if (NEXUS_DETAIL_RARELY(state & NEXUS_TRACE_TIMED))
    word |= nexus_inline_counter() & ((1ul << NEXUS_EVENT_COUNT_BITS) - 1);
  events[event->index] = word;
  __atomic_store_n(event->position, event->number + 1, __ATOMIC_RELEASE);
}

NEXUS_DETAIL_INLINE int nexus_detail_end_event(volatile struct nexus_tracer* tracer,
                                               struct nexus_call** call) {
  tracer->writer = NEXUS_NO_WRITER;
  if (!NEXUS_DETAIL_RARELY(tracer->room == 0)) return 1;
  *call = NEXUS_DETAIL_NULL;
  return 0;
}

/* If a signal handler has put events aside during a traced event, `*call` becomes null. The runtime then only sends
 * those. `state` is above NEXUS_SITE_NEW. */
NEXUS_DETAIL_INLINE NEXUS_DETAIL_WRAPS int nexus_inline_trace_enter(volatile struct nexus_tracer* tracer,
                                                                    nexus_u32 state, struct nexus_call** call,
                                                                    nexus_u64 frame, nexus_u64 kind) {
  struct nexus_detail_event event;
  volatile struct nexus_scope* scope;
  nexus_u64 outer;
  if (!nexus_detail_begin_event(tracer, frame, &event)) return 0;
  scope = event.top;
  outer = scope->frame;
  /* longjmp may have left the outer call. */
  if (outer != 0 && (NEXUS_DETAIL_RARELY(outer - frame >= NEXUS_NEAR_FRAME) ||
                     NEXUS_DETAIL_RARELY(scope->call == NEXUS_DETAIL_ADDRESS(*call)) ||
                     NEXUS_DETAIL_RARELY(scope->return_address != NEXUS_DETAIL_RETURN_ADDRESS(outer))))
    return nexus_detail_decline(tracer);
  tracer->top = event.top + 1;
  scope[1].frame = frame;
  scope[1].return_address = NEXUS_DETAIL_RETURN_ADDRESS(frame);
  scope[1].state = state;
  scope[1].call = NEXUS_DETAIL_ADDRESS(*call);
  nexus_detail_send_event(tracer, &event, kind, state);
  return nexus_detail_end_event(tracer, call);
}

/* It also returns 0 if `watched` is given and has left its value, which is read only if the call began on this thread. */
NEXUS_DETAIL_INLINE int nexus_inline_trace_exit(volatile struct nexus_tracer* tracer,
                                                struct nexus_call** call, nexus_u64 frame, nexus_u64 kind,
                                                const volatile unsigned* watched, unsigned value) {
  struct nexus_detail_event event;
  volatile struct nexus_scope* scope;
  if (!nexus_detail_begin_event(tracer, frame, &event)) return 0;
  scope = event.top;
  if (NEXUS_DETAIL_RARELY(scope->call != NEXUS_DETAIL_ADDRESS(*call)) ||
      NEXUS_DETAIL_RARELY(watched && *watched != value))
    return nexus_detail_decline(tracer);
  nexus_detail_send_event(tracer, &event, kind, scope->state);
  scope->call = 0;
  tracer->top = event.top - 1;
  return nexus_detail_end_event(tracer, call);
}

#ifdef __clang__
#pragma clang diagnostic pop
#endif

#endif

#endif
