/* A scope's name, file and options are read once, when it first runs. So the scope macros of <nexus/nexus.h> refuse a
 * text that could be another the next time. */
#ifndef NEXUS_CONSTANT_TEXT_H
#define NEXUS_CONSTANT_TEXT_H

#define NEXUS_DETAIL_NOT_CONSTANT \
  "a Nexus scope's name, file and options must be string literals or constants"

#ifdef __cplusplus

extern "C++" {
template <class Text>
struct nexus_detail_is_constant_array {
  static constexpr bool value = false;
};
template <__SIZE_TYPE__ Size>
struct nexus_detail_is_constant_array<const char (&)[Size]> {
  static constexpr bool value = true;
};
template <>
struct nexus_detail_is_constant_array<const char (&)[]> {
  static constexpr bool value = true;
};
}

/* The assertion holds that the characters are constant, and the variable that their address is. */
#define NEXUS_DETAIL_REQUIRE_CONSTANT(text)                                      \
  if (false) {                                                                   \
    static_assert(__builtin_constant_p(text) || __builtin_constant_p(*(text)) || \
                      nexus_detail_is_constant_array<decltype((text))>::value,   \
                  NEXUS_DETAIL_NOT_CONSTANT);                                    \
    constexpr const char* nexus_constant_text __attribute__((unused)) =          \
        __builtin_constant_p(text) ? nullptr : (text);                           \
  }

#else

/* C already requires a constant address in a static initializer. */
#define NEXUS_DETAIL_REQUIRE_CONSTANT(text)                                                          \
  _Static_assert(                                                                                    \
      __builtin_types_compatible_p(__typeof__(&*(text)), const char*) || __builtin_constant_p(text), \
      NEXUS_DETAIL_NOT_CONSTANT);

#endif

/* These two take fewer texts too. A profile has a file and fewer than 15 options. */
#define NEXUS_DETAIL_REQUIRE_2(...) NEXUS_DETAIL_FIRST_2(__VA_ARGS__, "", "")
#define NEXUS_DETAIL_REQUIRE_16(...) \
  NEXUS_DETAIL_FIRST_16(__VA_ARGS__, "", "", "", "", "", "", "", "", "", "", "", "", "", "", "", "")
#define NEXUS_DETAIL_FIRST_2(a, b, ...) NEXUS_DETAIL_REQUIRE_CONSTANT(a) NEXUS_DETAIL_REQUIRE_CONSTANT(b)
#define NEXUS_DETAIL_FIRST_4(a, b, c, d) NEXUS_DETAIL_FIRST_2(a, b, ) NEXUS_DETAIL_FIRST_2(c, d, )
#define NEXUS_DETAIL_FIRST_16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  NEXUS_DETAIL_FIRST_4(a, b, c, d)                                                 \
  NEXUS_DETAIL_FIRST_4(e, f, g, h) NEXUS_DETAIL_FIRST_4(i, j, k, l) NEXUS_DETAIL_FIRST_4(m, n, o, p)

#endif
