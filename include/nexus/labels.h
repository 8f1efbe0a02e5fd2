/* How nexus::label and the code that nexus-rewrite writes hand a value to the runtime. Programs use <nexus/nexus.h>. */
#ifndef NEXUS_LABELS_H
#define NEXUS_LABELS_H

#include "scope.h"

#ifdef __cplusplus
#define NEXUS_DETAIL_SIGNED(value) static_cast<__INT64_TYPE__>(value)
#else
#define NEXUS_DETAIL_SIGNED(value) ((__INT64_TYPE__)(value))
#endif

/* Whether the profiled call of a scope is being recorded. A recursive one is not. */
NEXUS_DETAIL_INLINE int nexus_detail_is_recorded(const struct nexus_detail_scope* scope) {
  return scope->call && NEXUS_DETAIL_OFFSET(scope->site) != 0 && scope->call->private1 != 0;
}

NEXUS_DETAIL_STAND_IN int nexus_detail_skip_labels(struct nexus_site* site, struct nexus_call* call) {
  (void)site, (void)call;
  return 0;
}

NEXUS_DETAIL_INLINE int nexus_detail_will_be_traced(struct nexus_inline_site* site, struct nexus_call* call) {
  return NEXUS_DETAIL_STATE(site) != NEXUS_SITE_DORMANT &&
         NEXUS_DETAIL_CALL(nexus_trace_expect_labels, nexus_detail_skip_labels, &site->site, call);
}

#if defined(__cplusplus) && defined(__cpp_exceptions)
#define NEXUS_DETAIL_TRY try
#define NEXUS_DETAIL_CATCH(statement) \
  catch (...) {                       \
    statement;                        \
  }
#else
#define NEXUS_DETAIL_TRY
#define NEXUS_DETAIL_CATCH(statement)
#endif

#ifdef __cplusplus
extern "C++" {
namespace nexus {
namespace detail {

template <class T>
T&& declval() noexcept;

// Of two overloads that fit, the one with the higher rank wins.
template <int N>
struct rank : rank<N - 1> {};
template <>
struct rank<0> {};

template <bool>
struct only_if {};
template <>
struct only_if<true> {
  using type = void;
};

template <class T>
struct kind_of {
  static constexpr bool is_enum = __is_enum(T);
  static constexpr bool is_class = __is_class(T);
};

// A string of at most `size` bytes, which ends earlier at a zero if it `is_terminated`.
struct text {
  const char* data;
  __SIZE_TYPE__ size;
  bool is_terminated;
};

template <__SIZE_TYPE__ Size>
text text_of(const char (&value)[Size], rank<3>) {
  return {value, Size, true};
}
template <class T>
auto text_of(const T& value, rank<2>)
    -> decltype(text{value.data(), static_cast<__SIZE_TYPE__>(value.size()), false}) {
  return {value.data(), static_cast<__SIZE_TYPE__>(value.size()), false};
}
template <class T>
auto text_of(const T& value, rank<1>) -> decltype(text_of(value.native(), rank<2>())) {
  return text_of(value.native(), rank<2>());
}
inline text text_of(const char* value, rank<0>) { return {value, NEXUS_LONGEST_LABEL + 1, true}; }

inline void put(nexus_call* call, unsigned key, text value) {
  (value.is_terminated ? nexus_put_string : nexus_put_text)(call, key, value.data, value.size);
}
template <class T>
auto put(nexus_call* call, unsigned key, const T& value, rank<2>)
    -> decltype(void(text_of(value, rank<3>()))) {
  put(call, key, text_of(value, rank<3>()));
}

inline void put_integer(nexus_call* call, unsigned key, bool value) {
  nexus_put_text(call, key, value ? "true" : "false", value ? 4 : 5);
}
template <class T>
void put_integer(nexus_call* call, unsigned key, T value) {
  if (value < T()) {
    nexus_put_int(call, key, static_cast<__INT64_TYPE__>(value));
  } else {
    nexus_put_uint(call, key, static_cast<__UINT64_TYPE__>(value));
  }
}
template <class T>
auto put(nexus_call* call, unsigned key, const T& value, rank<1>) ->
    typename only_if<kind_of<T>::is_enum>::type {
  put_integer(call, key, value);
}
template <class T, class = decltype(T() % 2)>
auto put(nexus_call* call, unsigned key, const T& value, rank<0>) ->
    typename only_if<!kind_of<T>::is_class && sizeof(T) <= 8>::type {
  put_integer(call, key, value);
}

// It exists for the types that a label takes.
template <class T>
auto put_label(nexus_call* call, unsigned key, const T& value) -> decltype(put(call, key, value, rank<2>())) {
  put(call, key, value, rank<2>());
}
template <class T, class = decltype(T() % 2)>
auto put_size(nexus_call* call, const T& value) -> typename only_if<!kind_of<T>::is_class>::type {
  nexus_put_size(call, static_cast<__INT64_TYPE__>(value));
}

// The steps of a path.
template <class T>
const T& constant(const T& value) noexcept;
template <class T>
const T& pointee(T* pointer) {
  return *pointer;
}
template <class T>
T* arrow(T* pointer) {
  return pointer;
}
template <class T>
auto arrow(const T& pointer) -> decltype(pointer.operator->()) {
  return pointer.operator->();
}
template <class T>
auto is_null(const T& pointer, rank<1>) -> decltype(static_cast<bool>(pointer)) {
  return !static_cast<bool>(pointer);
}
template <class T>
bool is_null(const T&, rank<0>) {
  return false;
}

// These are libc's, without its headers.
extern "C" int* nexus_detail_errno() noexcept __asm__("__errno_location");
extern "C" int nexus_detail_set_cancel_state(int state, int* before) noexcept
    __asm__("pthread_setcancelstate");

// From when it is raised, the calls on a path can neither leave errno changed nor act on pthread_cancel.
class shield {
 public:
  shield() = default;
  shield(const shield&) = delete;
  shield& operator=(const shield&) = delete;
  __attribute__((always_inline)) ~shield() {
    if (!is_raised_) return;
    int ignored = 0;
    nexus_detail_set_cancel_state(cancel_state_, &ignored);
    *nexus_detail_errno() = errno_;
  }

  __attribute__((always_inline)) void raise() {
    if (is_raised_) return;
    const int disable = 1;  // PTHREAD_CANCEL_DISABLE
    int before = 0;
    errno_ = *nexus_detail_errno();
    nexus_detail_set_cancel_state(disable, &before);
    cancel_state_ = before;
    is_raised_ = true;
  }
  template <class T>
  void raise_for_arrow(const T&) {
    if (kind_of<T>::is_class) raise();
  }
  // The standard strings give their text without a call that could throw.
  template <class T>
  auto raise_for_text(const T& value, rank<1>)
      -> decltype(static_cast<void>(value.data()), static_cast<void>(value.size())) {
    if (!noexcept(value.data()) || !noexcept(value.size())) raise();
  }
  template <class T>
  void raise_for_text(const T&, rank<0>) {}

 private:
  bool is_raised_ = false;
  int errno_ = 0;
  int cancel_state_ = 0;
};

// A glob may select a template of which only some instances have the path.
template <class T, class Read>
auto read_if_valid(const T& start, Read read, rank<1>) -> decltype(read(start)) {
  read(start);
}
template <class T, class Read>
void read_if_valid(const T&, Read, rank<0>) {}

}  // namespace detail
}  // namespace nexus
}
#endif

#endif
