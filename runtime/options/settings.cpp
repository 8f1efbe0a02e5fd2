#include "options/settings.h"

#include "options/spelling.h"

namespace nexus::options {
namespace {

constexpr Description kDescriptions[] = {
#define NEXUS_OPTION(key, reach, type, initial, values, meaning) {#key, Reach::reach, values, meaning},
#include "options/options.inc"
#undef NEXUS_OPTION
};

class KeysWithin {
 public:
  explicit KeysWithin(Reach widest) {
    for (const Description& option : kDescriptions) {
      if (option.reach <= widest) keys_[count_++] = option.key;
    }
    if (widest != Reach::Attribute) return;
    keys_[count_++] = "label";
    keys_[count_++] = "size";
  }
  [[nodiscard]] std::span<const std::string_view> list() const { return {keys_, count_}; }

 private:
  std::string_view keys_[std::size(kDescriptions) + 2];
  size_t count_ = 0;
};

void explain_unknown_key(std::string_view key, Reach widest, base::Message& error) {
  if (key == "label" || key == "size") {
    error << "'" << key
          << "' is compiled into the function, so it belongs in the attribute or the options for globs";
    return;
  }
  const KeysWithin keys(widest);
  error << "unknown option '" << base::take(key, 60) << "'";
  if (widest == Reach::Attribute) {
    append_choices(error, key, keys.list());
  } else {
    error << "; did you mean '" << nearest(key, keys.list()) << "'?";
  }
}

void explain_misplaced_key(std::string_view key, Reach widest, base::Message& error) {
  if (widest == Reach::Attribute) {
    error << "'" << key << "' belongs in NEXUS_OPTIONS; an attribute takes ";
    append_list(error, KeysWithin(widest).list());
  } else {
    error << "'" << key << "' applies to the whole process and takes no @PATTERN";
  }
}

bool parse_value(Settings& settings, Key key, std::string_view value, base::Message& error) {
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

bool Settings::set(std::string_view key, std::string_view value, Reach widest, base::Message& error) {
  const Description* option = std::ranges::find(kDescriptions, key, &Description::key);
  if (option == std::end(kDescriptions)) {
    explain_unknown_key(key, widest, error);
    return false;
  }
  if (option->reach > widest) {
    explain_misplaced_key(key, widest, error);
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

bool Settings::settle(Key& loser, base::Message& error) {
  bool consistent = true;
  if (slower_than.ns != 0) {
    if (!timing) {
      loser = Key::timing;
      error << "timing=off contradicts slower_than, which needs each call's time";
      consistent = false;
    }
    if (!is_explicit(Key::threads)) threads = Threads::Caller;
    timing = true;
    if (!is_explicit(Key::clock)) clock = Clock::Wall;
    if (!is_explicit(Key::first_write)) first_write = FirstWrite::Async;
  }
  locks |= waits;
  if (locks && is_explicit(Key::clock) && clock == Clock::Cpu) {
    if (consistent) {
      loser = waits ? Key::waits : Key::locks;
      error << (waits ? "waits" : "locks")
            << "=on contradicts clock=cpu, which counts no time that a thread waits";
    }
    consistent = locks = waits = false;
  }
  if (locks) clock = Clock::Wall;
  if (clock == Clock::Wall && !is_explicit(Key::threads)) threads = Threads::Caller;
  return consistent;
}

}  // namespace nexus::options
