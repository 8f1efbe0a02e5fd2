/* Nexus for programs: C++11 and later, and C with GNU attributes. Define NEXUS_DISABLE to compile it all away. */
#ifndef NEXUS_NEXUS_H
#define NEXUS_NEXUS_H

/* The attributes, in a spelling that suits lambdas too. Without the plugin they are nothing. */
#if !defined(NEXUS_DISABLE) && defined(__has_attribute)
#if __has_attribute(nexus_profile)
#define NEXUS_PROFILE(...) __attribute__((nexus_profile(__VA_ARGS__)))
#define NEXUS_TRACE(...) __attribute__((nexus_trace(__VA_ARGS__)))
#endif
#endif
#ifndef NEXUS_PROFILE
#define NEXUS_PROFILE(...)
#define NEXUS_TRACE(...)
#endif

#ifdef NEXUS_DISABLE

#define NEXUS_PROFILE_SCOPE(...) ((void)0)
#define NEXUS_TRACE_SCOPE(...) ((void)0)
#define NEXUS_DETAIL_SCOPE(...) ((void)0)

static inline int nexus_flush(void) { return 1; }
static inline void nexus_pause(void) {}
static inline void nexus_resume(void) {}

#else

#include <nexus/abi.h>

/* NEXUS_PROFILE_SCOPE("file.pb", "key=value"...) profiles the rest of the block. */
#define NEXUS_PROFILE_SCOPE(...)                                                                            \
  NEXUS_DETAIL_SCOPE(profile, NEXUS_SITE_PRETTY_NAME, __extension__ __PRETTY_FUNCTION__, NEXUS_DETAIL_NULL, \
                     NEXUS_DETAIL_NULL, __VA_ARGS__, NEXUS_DETAIL_NULL)

/* NEXUS_TRACE_SCOPE("name", "mode"?) traces the rest of the block. */
#define NEXUS_TRACE_SCOPE(...) NEXUS_DETAIL_TRACE_SCOPE(__VA_ARGS__, NEXUS_DETAIL_NULL)
#define NEXUS_DETAIL_TRACE_SCOPE(name, ...) \
  NEXUS_DETAIL_SCOPE(trace, 0, name, NEXUS_DETAIL_NULL, NEXUS_DETAIL_NULL, __VA_ARGS__)

/* `kind` is profile or trace; then come the fields of a nexus_site, with the arguments and their null last. */
#define NEXUS_DETAIL_SCOPE(...) NEXUS_DETAIL_EXPAND_ID(__COUNTER__, __VA_ARGS__)
#define NEXUS_DETAIL_EXPAND_ID(id, ...) NEXUS_DETAIL_DECLARE(id, __VA_ARGS__)
#define NEXUS_DETAIL_DECLARE(id, kind, flags, name, symbol, default_file, ...)                          \
  static const char* const nexus_arguments_##id[] = {__VA_ARGS__};                                      \
  static struct nexus_site nexus_site_##id = {NEXUS_SITE_NEW, NEXUS_ABI_VERSION,   flags, name, symbol, \
                                              default_file,   nexus_arguments_##id};                    \
  NEXUS_DETAIL_OPEN(kind, nexus_site_##id, nexus_scope_##id)

#define NEXUS_DETAIL_INLINE inline __attribute__((always_inline))
#define NEXUS_DETAIL_AWAKE(site) (__atomic_load_n(&(site)->state, __ATOMIC_RELAXED) != NEXUS_SITE_DORMANT)

#ifdef __cplusplus
#define NEXUS_DETAIL_NULL nullptr
#define NEXUS_DETAIL_OPEN(kind, site, scope) \
  ::nexus::detail::kind##_scope scope(&(site), __builtin_frame_address(0))
#else
#define NEXUS_DETAIL_NULL ((const char*)0)
#define NEXUS_DETAIL_OPEN(kind, site, scope)                                                              \
  struct nexus_detail_scope scope                                                                         \
      __attribute__((cleanup(nexus_detail_close_##kind))) = {&(site), {0, 0, 0}};                         \
  (NEXUS_DETAIL_AWAKE(&(site)) ? nexus_##kind##_enter(&(site), &(scope).call, __builtin_frame_address(0)) \
                               : (void)0)

struct nexus_detail_scope {
  struct nexus_site* site;
  struct nexus_call call;
};
static NEXUS_DETAIL_INLINE void nexus_detail_close_profile(struct nexus_detail_scope* scope) {
  if (NEXUS_DETAIL_AWAKE(scope->site)) nexus_profile_exit(scope->site, &scope->call);
}
static NEXUS_DETAIL_INLINE void nexus_detail_close_trace(struct nexus_detail_scope* scope) {
  if (NEXUS_DETAIL_AWAKE(scope->site)) nexus_trace_exit(scope->site, &scope->call);
}
#endif

#endif /* NEXUS_DISABLE */

#ifdef __cplusplus

#include <exception>
#include <type_traits>
#include <utility>

namespace nexus {

#ifdef NEXUS_DISABLE

// Its own namespace, so that files built with and without NEXUS_DISABLE can share a program.
inline namespace disabled {
inline bool flush() noexcept { return true; }
inline void pause() noexcept {}
inline void resume() noexcept {}
template <class Callable>
typename std::decay<Callable>::type carry(Callable&& callable) {
  return std::forward<Callable>(callable);
}
}  // namespace disabled

#else

namespace detail {

class pinned {
 public:
  pinned() = default;
  pinned(const pinned&) = delete;
  pinned& operator=(const pinned&) = delete;
};

class profile_scope : pinned {
 public:
  NEXUS_DETAIL_INLINE profile_scope(nexus_site* site, void* frame) noexcept : site_(site) {
    if (NEXUS_DETAIL_AWAKE(site)) nexus_profile_enter(site, &call_, frame);
  }
  NEXUS_DETAIL_INLINE ~profile_scope() {
    if (NEXUS_DETAIL_AWAKE(site_)) nexus_profile_exit(site_, &call_);
  }

 private:
  nexus_site* site_;
  nexus_call call_;
};

class trace_scope : pinned {
 public:
  NEXUS_DETAIL_INLINE trace_scope(nexus_site* site, void* frame) noexcept : site_(site) {
    if (!NEXUS_DETAIL_AWAKE(site)) return;
    exceptions_ = exceptions_in_flight();
    nexus_trace_enter(site, &call_, frame);
  }
  NEXUS_DETAIL_INLINE ~trace_scope() {
    if (!NEXUS_DETAIL_AWAKE(site_)) return;
    (exceptions_in_flight() > exceptions_ ? nexus_trace_throw : nexus_trace_exit)(site_, &call_);
  }

 private:
  static int exceptions_in_flight() noexcept {
#if !defined(__cpp_exceptions)
    return 0;
#elif defined(__cpp_lib_uncaught_exceptions)
    return std::uncaught_exceptions();
#else
    return std::uncaught_exception() ? 1 : 0;
#endif
  }

  nexus_site* site_;
  int exceptions_ = 0;
  nexus_call call_;
};

class context_scope : pinned {
 public:
  explicit context_scope(const nexus_context& context) noexcept {
    nexus_context_switch(&context, &previous_);
  }
  ~context_scope() { nexus_context_switch(&previous_, nullptr); }

 private:
  nexus_context previous_;
};

}  // namespace detail

// What carry() returns. It is copyable and movable as far as the callable is.
template <class Callable>
class carried {
 public:
  explicit carried(Callable callable) : callable_(std::move(callable)) { nexus_context_capture(&context_); }

  template <class... Arguments>
  auto operator()(Arguments&&... arguments)
      -> decltype(std::declval<Callable&>()(std::forward<Arguments>(arguments)...)) {
    const detail::context_scope scope(context_);
    return callable_(std::forward<Arguments>(arguments)...);
  }
  template <class... Arguments, class Constant = const Callable>
  auto operator()(Arguments&&... arguments) const
      -> decltype(std::declval<Constant&>()(std::forward<Arguments>(arguments)...)) {
    const detail::context_scope scope(context_);
    return callable_(std::forward<Arguments>(arguments)...);
  }

 private:
  Callable callable_;
  nexus_context context_;
};

// Writes every file now, and says whether that worked.
inline bool flush() noexcept { return nexus_flush() != 0; }
// Stop and restart sampling in all threads.
inline void pause() noexcept { nexus_pause(); }
inline void resume() noexcept { nexus_resume(); }

// A callable that counts, on whichever thread runs it, toward the profiles that are open here.
template <class Callable>
carried<typename std::decay<Callable>::type> carry(Callable&& callable) {
  return carried<typename std::decay<Callable>::type>(std::forward<Callable>(callable));
}

#endif /* NEXUS_DISABLE */

}  // namespace nexus

#endif /* __cplusplus */

#endif
