/* Nexus for programs: C++11 and later, and C with GNU attributes. Define NEXUS_DISABLE to compile it all away.
 * It includes no standard header, so it may come before a file's feature macros such as _GNU_SOURCE. */
#ifndef NEXUS_NEXUS_H
#define NEXUS_NEXUS_H

/* The attributes, in a spelling that suits lambdas too. Without the plugin they are nothing. */
#if !defined(NEXUS_DISABLE) && defined(__has_attribute)
#if __has_attribute(nexus_profile)
#define NEXUS_PROFILE(...) __attribute__((nexus_profile(__VA_ARGS__)))
#define NEXUS_TRACE(...) __attribute__((nexus_trace(__VA_ARGS__)))
#else
#define NEXUS_DETAIL_WITHOUT_PLUGIN /* the plugin warns if it finds this in a precompiled header */
#endif
#endif
#ifndef NEXUS_PROFILE
#define NEXUS_PROFILE(...)
#define NEXUS_TRACE(...)
#endif

#ifdef NEXUS_DISABLE

#define NEXUS_PROFILE_SCOPE(...) ((void)0)
#define NEXUS_TRACE_SCOPE(...) ((void)0)
#define NEXUS_PROFILE_SCOPE_AS(...) ((void)0)
#define NEXUS_PROFILE_SCOPE_OF(...) ((void)0)
#define NEXUS_TRACE_SCOPE_AS(...) ((void)0)
#define NEXUS_PROFILE_SCOPE_WITH(...) ((void)0)
#define NEXUS_TRACE_SCOPE_WITH(...) ((void)0)

static __inline__ __attribute__((unused)) int nexus_flush(void) { return 1; }
static __inline__ __attribute__((unused)) void nexus_pause(void) {}
static __inline__ __attribute__((unused)) void nexus_resume(void) {}
static __inline__ __attribute__((unused)) void nexus_label(const char* key, const char* value) {
  (void)key, (void)value;
}
static __inline__ __attribute__((unused)) void nexus_label_int(const char* key, __INT64_TYPE__ value) {
  (void)key, (void)value;
}
static __inline__ __attribute__((unused)) void nexus_size(__UINT64_TYPE__ size) { (void)size; }

#else

#include "constant_text.h"
#include "labels.h"
#include "scope.h"

/* These set a label or the size of the thread's innermost profiled call, from now on. Outside a call they do nothing. */
NEXUS_DETAIL_INLINE void nexus_label(const char* key, const char* value) {
  nexus_put_string(NEXUS_DETAIL_NULL, nexus_key_of(key, NEXUS_LONGEST_LABEL), value, NEXUS_LONGEST_LABEL + 1);
}
NEXUS_DETAIL_INLINE void nexus_label_int(const char* key, __INT64_TYPE__ value) {
  nexus_put_int(NEXUS_DETAIL_NULL, nexus_key_of(key, NEXUS_LONGEST_LABEL), value);
}
NEXUS_DETAIL_INLINE void nexus_size(__UINT64_TYPE__ size) {
  nexus_put_size(NEXUS_DETAIL_NULL, NEXUS_DETAIL_SIGNED(size));
}

/* NEXUS_PROFILE_SCOPE("file.pb", "key=value"...) profiles the rest of the block. */
#define NEXUS_PROFILE_SCOPE(...)                                                                   \
  NEXUS_DETAIL_SCOPE(profile, __COUNTER__, __LINE__, (NEXUS_DETAIL_REQUIRE_16("" __VA_ARGS__)),    \
                     NEXUS_SITE_PRETTY_NAME, __extension__ __PRETTY_FUNCTION__, NEXUS_DETAIL_NULL, \
                     "nexus.pb", sizeof(#__VA_ARGS__) == 1, "" __VA_ARGS__, NEXUS_DETAIL_NULL)

/* NEXUS_TRACE_SCOPE("name", "mode"?) traces the rest of the block. */
#define NEXUS_TRACE_SCOPE(...)                                                                     \
  NEXUS_DETAIL_TRACE_AS(__COUNTER__, __LINE__, (NEXUS_DETAIL_REQUIRE_2(__VA_ARGS__)), __VA_ARGS__, \
                        NEXUS_DETAIL_NULL)

/* What nexus-rewrite writes. `id` is unique in the block, and the same in every translation unit; then come
 * the function's qualified name, for a profile its default file, and the attribute's arguments. `origin` tells
 * functions of one name apart, as "@FILE@SYMBOL". */
#define NEXUS_PROFILE_SCOPE_AS(id, name, ...) NEXUS_PROFILE_SCOPE_OF(id, name, NEXUS_DETAIL_NULL, __VA_ARGS__)
#define NEXUS_PROFILE_SCOPE_OF(id, name, origin, ...) \
  NEXUS_DETAIL_PROFILE_AS(id, name, origin, __VA_ARGS__, NEXUS_DETAIL_NULL)
#define NEXUS_TRACE_SCOPE_AS(id, ...) NEXUS_DETAIL_TRACE_AS(id, id, (), __VA_ARGS__, NEXUS_DETAIL_NULL)
/* The same for a function with label= or size=. `reads` are statements in parentheses, which put the values to the
 * call that NEXUS_LABELLED_CALL(kind, id) names. */
#define NEXUS_PROFILE_SCOPE_WITH(reads, id, name, origin, file, ...)                             \
  NEXUS_DETAIL_SCOPE(profile, id, id, (), NEXUS_SITE_LABELS, name, origin, file, 0, __VA_ARGS__, \
                     NEXUS_DETAIL_NULL);                                                         \
  const int nexus_labels##id __attribute__((unused)) = __extension__({                           \
    if (nexus_detail_is_recorded(&nexus_scope_profile##id)) {                                    \
      NEXUS_DETAIL_UNWRAP reads                                                                  \
    }                                                                                            \
    0;                                                                                           \
  })
#define NEXUS_TRACE_SCOPE_WITH(reads, id, name, ...)                                                        \
  NEXUS_DETAIL_DECLARE(_trace,                                                                              \
                       (if (nexus_detail_will_be_traced(&nexus_site_trace_v2_##id, &nexus_call_trace##id)){ \
                           NEXUS_DETAIL_UNWRAP reads}),                                                     \
                       id, id, (), NEXUS_SITE_LABELS, name, NEXUS_DETAIL_NULL, NEXUS_DETAIL_NULL, 0,        \
                       __VA_ARGS__, NEXUS_DETAIL_NULL)
#define NEXUS_LABELLED_CALL(kind, id) (&nexus_call_##kind##id)
#define NEXUS_DETAIL_PROFILE_AS(id, name, origin, file, ...) \
  NEXUS_DETAIL_SCOPE(profile, id, id, (), 0, name, origin, file, 0, __VA_ARGS__)
#define NEXUS_DETAIL_TRACE_AS(id, place, checks, name, ...) \
  NEXUS_DETAIL_SCOPE(trace, id, place, checks, 0, name, NEXUS_DETAIL_NULL, NEXUS_DETAIL_NULL, 0, __VA_ARGS__)

/* The linker merges the statics of an inline function by name, so they are named after `place`, on which all
 * translation units agree. Their own block lets two scopes share a place. A site's name has the ABI's version, since its size depends on that.
 * The first `skip` arguments are padding, and the last is a null. `checks` and `before_open` are statements in parentheses. */
#define NEXUS_DETAIL_UNWRAP(...) __VA_ARGS__
#define NEXUS_DETAIL_SCOPE(kind, id, place, ...) NEXUS_DETAIL_DECLARE(_##kind, (), id, place, __VA_ARGS__)
#define NEXUS_DETAIL_DECLARE(kind, before_open, id, place, checks, flags, name, origin, file, skip, ...)    \
  struct nexus_call nexus_call##kind##id;                                                                   \
  struct nexus_detail_scope nexus_scope##kind##id                                                           \
      __attribute__((cleanup(nexus_detail_close##kind), unused)) = __extension__({                          \
        NEXUS_DETAIL_UNWRAP checks static const char* const nexus_arguments##kind##place[] = {__VA_ARGS__}; \
        static struct nexus_inline_site nexus_site##kind##_v2_##place = {                                   \
            {NEXUS_SITE_NEW, NEXUS_ABI_VERSION, NEXUS_SITE_INLINE | (flags), name, origin, file,            \
             &nexus_arguments##kind##place[skip]},                                                          \
            0};                                                                                             \
        NEXUS_DETAIL_UNWRAP before_open nexus_detail_open##kind(                                            \
            &nexus_site##kind##_v2_##place, &nexus_call##kind##id, nexus_arguments##kind##place[0],         \
            __builtin_frame_address(0));                                                                    \
      })

#endif /* NEXUS_DISABLE */

#ifdef __cplusplus

extern "C++" {
namespace nexus {

#ifdef NEXUS_DISABLE

// Its own namespace, so that files built with and without NEXUS_DISABLE can share a program.
inline namespace disabled {
inline bool flush() noexcept { return true; }
inline void pause() noexcept {}
inline void resume() noexcept {}
template <class Key, class Value>
void label(const Key&, const Value&) noexcept {}
template <class Integer>
void size(const Integer&) noexcept {}
template <class Callable>
Callable carry(Callable callable) {
  return callable;
}
}  // namespace disabled

#else

namespace detail {

class context_scope {
 public:
  explicit context_scope(const nexus_context& context) noexcept {
    nexus_context_switch(&context, &previous_);
  }
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope() { nexus_context_switch(&previous_, nullptr); }

 private:
  nexus_context previous_{};
};

}  // namespace detail

// What carry() returns. It is copyable and movable as far as the callable is.
template <class Callable>
class carried {
 public:
  explicit carried(Callable callable) : callable_(static_cast<Callable&&>(callable)) {
    nexus_context_capture(&context_);
  }

  template <class... Arguments>
  auto operator()(Arguments&&... arguments)
      -> decltype(detail::declval<Callable&>()(static_cast<Arguments&&>(arguments)...)) {
    const detail::context_scope scope(context_);
    return callable_(static_cast<Arguments&&>(arguments)...);
  }
  template <class... Arguments, class Constant = const Callable>
  auto operator()(Arguments&&... arguments) const
      -> decltype(detail::declval<Constant&>()(static_cast<Arguments&&>(arguments)...)) {
    const detail::context_scope scope(context_);
    return callable_(static_cast<Arguments&&>(arguments)...);
  }

 private:
  Callable callable_;
  nexus_context context_{};
};

// Writes every file now, and says whether that worked.
inline bool flush() noexcept { return nexus_flush() != 0; }
// Stop and restart sampling in all threads.
inline void pause() noexcept { nexus_pause(); }
inline void resume() noexcept { nexus_resume(); }

// Set a label or the size of the thread's innermost profiled call, from now on. Outside a call they do nothing.
// A key is a string. A value is an integer, a bool, an enumeration, a string or a path.
template <class Key, class Value>
auto label(const Key& key, const Value& value) noexcept -> decltype(detail::put_label(nullptr, 0, value)) {
  const detail::text name = detail::text_of(key, detail::rank<3>());
  detail::put_label(nullptr, nexus_key_of(name.data, name.size), value);
}
template <class Integer>
auto size(const Integer& size) noexcept -> decltype(detail::put_size(nullptr, size)) {
  detail::put_size(nullptr, size);
}

// A callable that counts, on whichever thread runs it, toward the profiles that are open here.
template <class Callable>
carried<Callable> carry(Callable callable) {
  return carried<Callable>(static_cast<Callable&&>(callable));
}

#endif /* NEXUS_DISABLE */

}  // namespace nexus
}

#endif /* __cplusplus */

#endif
