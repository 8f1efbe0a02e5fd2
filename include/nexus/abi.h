/* What instrumented code calls. Programs use <nexus/nexus.h>; this header is for code generators.
 * Every function here preserves errno, never throws, and may be called on any thread and in signal handlers. */
#ifndef NEXUS_ABI_H
#define NEXUS_ABI_H

/* No libc header is included: it could come before a feature macro of the file that includes this one. */

#ifdef __cplusplus
extern "C" {
#endif

/* The runtime leaves a site of any other version dormant, and says once that its code must be rebuilt. Every version
 * keeps `state`, `version` and `flags` in their places. */
#define NEXUS_ABI_VERSION 2

/* nexus_site.state. The caller may skip the events of a call that finds the site DORMANT as it begins. */
#define NEXUS_SITE_DORMANT 0
#define NEXUS_SITE_NEW 1

/* nexus_site.flags */
#define NEXUS_SITE_COROUTINE 1   /* its calls may suspend and resume */
#define NEXUS_SITE_PRETTY_NAME 2 /* `name` is a __PRETTY_FUNCTION__, from which the runtime takes the name */
#define NEXUS_SITE_INLINE 4      /* required: it starts a nexus_inline_site; see <nexus/inline.h> */
#define NEXUS_SITE_AWAITS 8      /* a coroutine whose traced calls may also await and defer */
#define NEXUS_SITE_LABELS 16     /* its code puts the values of its label= and size= arguments */

/* One writable static object per attribute of a function. Sites that agree in all strings are one function. */
struct nexus_site {
  __UINT32_TYPE__ state;   /* starts as NEXUS_SITE_NEW; only the runtime writes it */
  __UINT16_TYPE__ version; /* NEXUS_ABI_VERSION */
  __UINT16_TYPE__ flags;
  const char* name;         /* the qualified name */
  const char* symbol;       /* the linker's name, or null; after that of a static function may come @FILE */
  const char* default_file; /* profile sites: the file when the arguments name none, such as "parse.pb" */
  const char* const* arguments; /* the attribute's arguments as written, then a null; or null */
};

/* A module may tell the runtime of its sites before they are met, through ELF notes of this owner. Neither kind of note
 * needs the runtime, and a runtime passes over the kinds that it does not know. */
#define NEXUS_NOTE_OWNER "Nexus"
/* One per module: two 32-bit offsets from the note's start, to the bounds of an array of nexus_inline_site. */
#define NEXUS_NOTE_SITES 1
#define NEXUS_SITES_SECTION "nexus_sites"
/* One per glob and object file: three strings, each ended by a zero. They are the option ("profile" or "trace"), the
 * glob, and the name of a function that it matches, or else of the nearest one, if there is any. */
#define NEXUS_NOTE_GLOB 2

/* One uninitialised local object per attribute and call. In a coroutine it lives in the coroutine's frame. */
struct nexus_call {
  __UINT64_TYPE__ private0, private1, private2;
};

#define NEXUS_API __attribute__((visibility("default"), nothrow))

/* `frame` is __builtin_frame_address(0) of the caller. A call is: enter, then one exit or throw. */
NEXUS_API void nexus_profile_enter(struct nexus_site* site, struct nexus_call* call, void* frame);
NEXUS_API void nexus_profile_exit(struct nexus_site* site, struct nexus_call* call);
/* A coroutine without NEXUS_SITE_AWAITS has any number of these pairs in between. Its clock stops at each suspension. */
NEXUS_API void nexus_profile_suspend(struct nexus_site* site, struct nexus_call* call);
NEXUS_API void nexus_profile_resume(struct nexus_site* site, struct nexus_call* call, void* frame);

/* A traced coroutine has any number of suspend and resume pairs in between, and leaves its enter to the runtime. One that is
 * destroyed while suspended resumes and exits. Suspend stops the call's clock, as at co_yield. In its place, await lets the
 * clock run; defer is the initial suspension, after which the clock starts anew. */
NEXUS_API void nexus_trace_enter(struct nexus_site* site, struct nexus_call* call, void* frame);
NEXUS_API void nexus_trace_exit(struct nexus_site* site, struct nexus_call* call);
NEXUS_API void nexus_trace_throw(struct nexus_site* site, struct nexus_call* call);
NEXUS_API void nexus_trace_suspend(struct nexus_site* site, struct nexus_call* call);
NEXUS_API void nexus_trace_await(struct nexus_site* site, struct nexus_call* call);
NEXUS_API void nexus_trace_defer(struct nexus_site* site, struct nexus_call* call);
NEXUS_API void nexus_trace_resume(struct nexus_site* site, struct nexus_call* call, void* frame);

/* Every coroutine has one of these in its frame, profiled or not, and sets it to zero before enter. */
struct nexus_coroutine {
  __UINT64_TYPE__ record;  /* the runtime's; while it is 0, the caller skips await, suspend, defer and exit */
  __UINT64_TYPE__ operand; /* the number of the co_await whose operand is being evaluated, from 1; else 0 */
};

/* The low bits of `traits`. Above them is the size of the coroutine's frame. */
#define NEXUS_COROUTINE_STARTS 1    /* it resumes from its initial suspension */
#define NEXUS_COROUTINE_YIELDS 2    /* it has a co_yield, and does not resume from a co_await */
#define NEXUS_COROUTINE_DESTROYED 4 /* it resumes only to be destroyed */
#define NEXUS_COROUTINE_DETACHED 8  /* at enter: it frees itself at its end */
#define NEXUS_COROUTINE_SIZE_SHIFT 8

/* The distance from the thread pointer to a word of each thread, or 0 if it is too early to tell. While that word is 0, the
 * caller skips suspended, an enter without an awake site, and a resume without a record. A file that has no profiled
 * coroutine refers to all of these functions weakly, and calls none unless this one exists. */
NEXUS_API __UINT64_TYPE__ nexus_coroutine_offset(void);
/* The events are those of a traced coroutine. A `place` is an address whose symbol and line are those of the co_await, or in
 * enter and resume of the coroutine's opening line. `site` is its profile site, or null. Enter returns 1 if the caller is to
 * put the call's labels, for which `coroutine` stands in as the nexus_call. */
NEXUS_API int nexus_coroutine_enter(struct nexus_coroutine* coroutine, void* frame, void* handle,
                                    __UINT64_TYPE__ traits, const void* place, struct nexus_site* site);
NEXUS_API void nexus_coroutine_resume(struct nexus_coroutine* coroutine, void* frame, void* handle,
                                      __UINT64_TYPE__ traits, const void* place);
NEXUS_API void nexus_coroutine_defer(struct nexus_coroutine* coroutine);
NEXUS_API void nexus_coroutine_suspend(struct nexus_coroutine* coroutine);
NEXUS_API void nexus_coroutine_exit(struct nexus_coroutine* coroutine);
/* `number` is that of the co_await. One of these is added where a name such as operator|| or when_all tells what it waits for. */
#define NEXUS_AWAITS_FIRST 0x100000000
#define NEXUS_AWAITS_ALL 0x200000000
/* `awaiter` is the object whose await_suspend is called next, and has `size` bytes. Unless it is null, suspended follows
 * when that has returned or thrown. */
NEXUS_API void nexus_coroutine_await(struct nexus_coroutine* coroutine, const void* place,
                                     __UINT64_TYPE__ number, const void* awaiter, __SIZE_TYPE__ size);
NEXUS_API void nexus_coroutine_suspended(void);

/* A site's label= arguments have the keys 0, 1 and so on. The caller puts their values just after a profiled call's
 * enter, unless that has left the call's second word 0. It puts those of a traced call just before its enter, if
 * nexus_trace_expect_labels returns 1. A null `call` means the thread's innermost profiled call. */
#define NEXUS_LABEL_KEYS 15
#define NEXUS_LONGEST_LABEL 128
NEXUS_API int nexus_trace_expect_labels(struct nexus_site* site, struct nexus_call* call);
NEXUS_API void nexus_put_int(struct nexus_call* call, unsigned key, __INT64_TYPE__ value);
NEXUS_API void nexus_put_uint(struct nexus_call* call, unsigned key, __UINT64_TYPE__ value);
NEXUS_API void nexus_put_text(struct nexus_call* call, unsigned key, const char* text, __SIZE_TYPE__ size);
/* `text` is null, or ends at a zero or after `most` bytes. */
NEXUS_API void nexus_put_string(struct nexus_call* call, unsigned key, const char* text, __SIZE_TYPE__ most);
/* A negative size is none. */
NEXUS_API void nexus_put_size(struct nexus_call* call, __INT64_TYPE__ size);
/* The key that the innermost profiled call's function has for `name`, or NEXUS_LABEL_KEYS if it can have none. The name
 * ends at a zero or after `most` bytes. */
NEXUS_API unsigned nexus_key_of(const char* name, __SIZE_TYPE__ most);

/* Called where setjmp has returned for the second time, it ends the profiled calls that longjmp has left. Without it
 * they end when the thread is next sampled or makes a profiled call. */
NEXUS_API void nexus_after_longjmp(void* frame);

/* Counting work. Each thread has this many signed 64-bit counters. Code subtracts its work from any one of them, at the
 * latest before it returns or makes a call that may not return, and calls nexus_work_sample if the result is negative. */
#define NEXUS_WORK_COUNTERS 8
/* Returns how far the counters are from the thread pointer. A module's constructor asks; earlier code counts nothing. */
NEXUS_API __UINT64_TYPE__ nexus_work_offset(void);
NEXUS_API void nexus_work_sample(void);
/* These sections list the functions that count. An entry is the function's distance from the entry, in 32 bits or in
 * the second section in 64, and then its size in 32 bits. */
#define NEXUS_COUNTED_SECTION "nexus_counted"
#define NEXUS_COUNTED_FAR_SECTION "nexus_counted_far"

/* The profiles that were open somewhere, as plain data that may be copied and kept for any time. */
#define NEXUS_CONTEXT_CAPACITY 8
struct nexus_context {
  __UINT32_TYPE__ count;
  __UINT32_TYPE__ functions[NEXUS_CONTEXT_CAPACITY];
  __UINT64_TYPE__ calls[NEXUS_CONTEXT_CAPACITY];
};

NEXUS_API void nexus_context_capture(struct nexus_context* context);
/* Makes this thread work for `context` and stores what it worked for until now in `previous`, unless null. */
NEXUS_API void nexus_context_switch(const struct nexus_context* context, struct nexus_context* previous);

/* Writes every file now. Returns 1 if that worked, else 0. */
NEXUS_API int nexus_flush(void);
/* Stop and restart sampling in all threads. Calls are still counted and timed. */
NEXUS_API void nexus_pause(void);
NEXUS_API void nexus_resume(void);

#ifdef __cplusplus
}
#endif

#endif
