#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/text.h"
#include "options/values.h"

namespace nexus::options {

// From narrow to wide; options.inc explains them.
enum class Reach : uint8_t { Attribute, Function, Process };

enum class Key : uint8_t {
#define NEXUS_OPTION(key, ...) key,
#include "options/options.inc"
#undef NEXUS_OPTION
};

struct Description {
  std::string_view key;
  Reach reach;
  std::string_view values;  // the default first
  std::string_view meaning;
};
std::span<const Description> descriptions();

struct Settings {
#define NEXUS_OPTION(key, reach, type, initial, ...) type key = initial;
#include "options/options.inc"
#undef NEXUS_OPTION

  // Sets one option whose reach is at most `widest`. On failure nothing changes and `error` gets the cause.
  bool set(std::string_view key, std::string_view value, Reach widest, base::Message& error);
  [[nodiscard]] bool is_explicit(Key key) const { return (explicit_keys >> static_cast<int>(key) & 1) != 0; }

  // Applies the defaults that one option implies for another; call it after all overrides. Of two options that
  // contradict each other slower_than or clock wins: `loser` names the other, and `error` says why.
  bool settle(Key& loser, base::Message& error);

  uint32_t explicit_keys = 0;
};

}  // namespace nexus::options
