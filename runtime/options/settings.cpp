#include "options/settings.h"

#include "options/spelling.h"

namespace nexus::options {
namespace {

constexpr Description kDescriptions[] = {
#define NEXUS_OPTION(key, reach, type, initial, values, meaning) {#key, Reach::reach, values, meaning},
#include "options/options.inc"
#undef NEXUS_OPTION
};

void explain_unknown_key(std::string_view key, Reach widest, Message& error) {
  std::string_view keys[std::size(kDescriptions)];
  size_t count = 0;
  for (const Description& option : kDescriptions) {
    if (option.reach <= widest) keys[count++] = option.key;
  }
  error << "unknown option '" << take(key, 60) << "'";
  if (widest == Reach::Attribute) {
    append_choices(error, key, {keys, count});
  } else {
    error << "; did you mean '" << nearest(key, {keys, count}) << "'?";
  }
}

bool parse_value(Settings& settings, Key key, std::string_view value, Message& error) {
  switch (key) {
#define NEXUS_OPTION(name, ...) \
  case Key::name:               \
    return parse(value, settings.name, error);
#include "options/options.inc"
#undef NEXUS_OPTION
  }
  return false;
}

}  // namespace

std::span<const Description> descriptions() { return kDescriptions; }

bool Settings::set(std::string_view key, std::string_view value, Reach widest, Message& error) {
  const Description* option = std::ranges::find(kDescriptions, key, &Description::key);
  if (option == std::end(kDescriptions)) {
    explain_unknown_key(key, widest, error);
    return false;
  }
  if (option->reach > widest) {
    error << "'" << key << "' "
          << (widest == Reach::Attribute ? "belongs in NEXUS_OPTIONS; an attribute takes hz, threads, clock, "
                                           "slower_than or timing"
                                         : "applies to the whole process and takes no @PATTERN");
    return false;
  }
  const auto index = static_cast<int>(option - kDescriptions);
  const size_t before = error.view().size();
  error << key << ": ";
  if (!parse_value(*this, static_cast<Key>(index), value, error)) return false;
  error.shorten_to(before);
  explicit_keys |= 1U << index;
  return true;
}

bool Settings::settle(Key& loser, Message& error) {
  bool consistent = true;
  if (slower_than.ns != 0) {
    if (is_explicit(Key::threads) && threads == Threads::All) {
      loser = Key::threads;
      error << "threads=all contradicts slower_than, which follows one call on its own thread";
      consistent = false;
    } else if (!timing) {
      loser = Key::timing;
      error << "timing=off contradicts slower_than, which needs each call's time";
      consistent = false;
    }
    threads = Threads::Caller;
    timing = true;
    if (!is_explicit(Key::clock)) clock = Clock::Wall;
    if (!is_explicit(Key::first_write)) first_write = FirstWrite::Async;
  }
  if (clock == Clock::Wall && !is_explicit(Key::threads)) threads = Threads::Caller;
  return consistent;
}

}  // namespace nexus::options
