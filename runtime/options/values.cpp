#include "options/values.h"

#include <csignal>
#include <span>

#include "options/spelling.h"

namespace nexus::options {
namespace {

constexpr std::string_view kTraceModes[] = {"timestamp", "emit", "none"};

// `names` is in the order of the enumerators.
template <class Enum>
bool parse_choice(std::string_view text, std::span<const std::string_view> names, Enum& value,
                  base::Message& error) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (text != names[i]) continue;
    value = static_cast<Enum>(i);
    return true;
  }
  error << "unknown value '" << base::take(text, 60) << "'";
  append_choices(error, text, names);
  return false;
}

template <class Enum>
bool parse_either(std::string_view text, std::string_view first, std::string_view second, Enum& value,
                  base::Message& error) {
  const std::string_view names[] = {first, second};
  return parse_choice(text, names, value, error);
}

bool read_number(std::string_view text, uint32_t least, uint32_t most, uint32_t& value) {
  uint64_t number = 0;
  for (const char c : text) {
    if (!base::is_digit(c) || number > most) return false;
    number = (number * 10) + static_cast<uint64_t>(c - '0');
  }
  if (text.empty() || number < least || number > most) return false;
  value = static_cast<uint32_t>(number);
  return true;
}

bool parse_count(std::string_view text, uint32_t most, uint32_t& value, base::Message& error) {
  if (read_number(text, 1, most, value)) return true;
  error << "'" << base::take(text, 60) << "' is not a whole number from 1 to " << most;
  return false;
}

}  // namespace

bool parse(std::string_view text, bool& value, base::Message& error) {
  if (text == "1" || text == "true") text = "on";
  if (text == "0" || text == "false") text = "off";
  uint8_t index = 0;
  if (!parse_either(text, "on", "off", index, error)) return false;
  value = index == 0;
  return true;
}

bool parse(std::string_view text, Threads& value, base::Message& error) {
  return parse_either(text, "all", "caller", value, error);
}
bool parse(std::string_view text, Clock& value, base::Message& error) {
  return parse_either(text, "cpu", "wall", value, error);
}
bool parse(std::string_view text, Users& value, base::Message& error) {
  return parse_either(text, "own", "all", value, error);
}
bool parse(std::string_view text, Overflow& value, base::Message& error) {
  return parse_either(text, "wait", "drop", value, error);
}
bool parse(std::string_view text, FirstWrite& value, base::Message& error) {
  return parse_either(text, "wait", "async", value, error);
}
bool parse(std::string_view text, Sampler& value, base::Message& error) {
  return parse_either(text, "auto", "timer", value, error);
}
bool parse(std::string_view text, Rate& value, base::Message& error) {
  Rate rate = text == "auto" ? kAutoRate : Rate{};
  if (!rate.is_auto && !parse_count(text, kMaxRate, rate.hz, error)) {
    error << ", nor auto";
    return false;
  }
  value = rate;
  return true;
}
bool parse(std::string_view text, Depth& value, base::Message& error) {
  return parse_count(text, kMaxDepth, value.frames, error);
}

bool parse(std::string_view text, TraceMode& value, base::Message& error) {
  if (text == "EmitWithTimestamp") text = "timestamp";
  if (text == "Emit") text = "emit";
  if (text == "NoEmit") text = "none";
  return parse_choice(text, kTraceModes, value, error);
}

std::string_view name_of(TraceMode mode) { return kTraceModes[static_cast<size_t>(mode)]; }

bool parse(std::string_view text, Duration& value, base::Message& error) {
  constexpr std::string_view kUnits[] = {"ns", "us", "ms", "s", "m", "h"};
  constexpr double kUnitNs[] = {1, 1e3, 1e6, 1e9, 60e9, 3600e9};
  constexpr double kLongestNs = 1e18;

  double number = 0;
  double divisor = 1;
  bool in_fraction = false;
  bool has_digit = false;
  size_t at = 0;
  for (; at < text.size() && (base::is_digit(text[at]) || (text[at] == '.' && !in_fraction)); ++at) {
    if (text[at] == '.') {
      in_fraction = true;
    } else if (divisor < kLongestNs) {
      has_digit = true;
      number = (number * 10) + (text[at] - '0');
      if (in_fraction) divisor *= 10;
    }
  }
  const std::string_view unit = base::drop(text, at);
  for (size_t i = 0; has_digit && i < std::size(kUnits); ++i) {
    if (unit != kUnits[i] && !(unit.empty() && number == 0)) continue;
    const double rounded_ns = (number * kUnitNs[i] / divisor) + 0.5;
    if (rounded_ns > kLongestNs) {
      error << "'" << base::take(text, 60) << "' is too long a duration";
      return false;
    }
    // Zero means "unset" to several options.
    value.ns = std::max<uint64_t>(static_cast<uint64_t>(rounded_ns), number > 0 ? 1 : 0);
    return true;
  }
  error << "'" << base::take(text, 60) << "' is not a duration; expected a number and ns, us, ms, s, m or h";
  if (has_digit) {
    error << "; did you mean '" << base::take(text, std::min<size_t>(at, 30))
          << (unit.empty() ? "ms" : nearest(base::trim(unit), kUnits)) << "'?";
  }
  return false;
}

bool parse(std::string_view text, Keep& value, base::Message& error) {
  Duration last{0};
  if (!text.empty() && base::is_digit(text[0]) && !parse(text, last, error)) return false;
  if (last.ns == 0 && text != "all" && text != "slow") {
    error << "'" << base::take(text, 60) << "' is not all, slow or a duration above 0, such as 2s";
    return false;
  }
  value = {text == "slow", last.ns};
  return true;
}

bool parse(std::string_view text, Memory& value, base::Message& error) {
  constexpr std::string_view kWords[] = {"off", "on", "all"};
  constexpr std::string_view kUnits[] = {"B", "KiB", "MiB", "GiB"};
  constexpr uint32_t kLargest = 1 << 30;

  base::Message ignored;
  if (bool is_on = false; text == "all" || parse(text, is_on, ignored)) {
    value = {is_on || text == "all", text == "all" ? 1U : 0U};
    return true;
  }
  const auto digits = static_cast<size_t>(std::ranges::find_if_not(text, base::is_digit) - text.begin());
  const std::string_view unit = base::drop(text, digits);
  const auto* const found = std::ranges::find(kUnits, unit);
  const auto shift = 10 * (found - kUnits);
  uint32_t number = 0;
  if (found != std::end(kUnits) && read_number(base::take(text, digits), 1, kLargest >> shift, number)) {
    value = {true, uint64_t{number} << shift};
    return true;
  }
  error << "'" << base::take(text, 60) << "' is not off, on, all, or a whole size from 1B to 1GiB";
  if (digits == 0) {
    error << "; did you mean '" << nearest(text, kWords) << "'?";
  } else if (found == std::end(kUnits) && !unit.starts_with('.')) {
    constexpr std::string_view kLetters = "bkmg";
    const size_t letter =
        base::trim(unit).empty() ? 0 : kLetters.find(static_cast<char>(base::trim(unit)[0] | ' '));
    error << "; did you mean '" << base::take(text, std::min<size_t>(digits, 30))
          << kUnits[letter < std::size(kUnits) ? letter : 1] << "'?";
  }
  return false;
}

bool parse(std::string_view text, Signal& value, base::Message& error) {
  // Signals that mean a fault, stop the process or cannot be caught are left out.
  constexpr std::string_view kNames[] = {"URG",   "PROF", "VTALRM", "ALRM",   "USR1", "USR2",
                                         "WINCH", "PWR",  "IO",     "STKFLT", "RTMIN"};
  const int numbers[] = {SIGURG,   SIGPROF, SIGVTALRM, SIGALRM,   SIGUSR1, SIGUSR2,
                         SIGWINCH, SIGPWR,  SIGIO,     SIGSTKFLT, SIGRTMIN};
  const auto first_realtime = static_cast<uint32_t>(SIGRTMIN);
  const auto last_realtime = static_cast<uint32_t>(SIGRTMAX);

  if (text.starts_with("SIG")) text = base::drop(text, 3);
  uint32_t number = 0;
  if (text.starts_with("RTMIN+") &&
      read_number(base::drop(text, 6), 0, last_realtime - first_realtime, number)) {
    value.number = static_cast<int>(first_realtime + number);
    return true;
  }
  if (read_number(text, 1, last_realtime, number) &&
      (number >= first_realtime || std::ranges::count(numbers, static_cast<int>(number)) != 0)) {
    value.number = static_cast<int>(number);
    return true;
  }
  size_t index = 0;
  if (!parse_choice(text, kNames, index, error)) return false;
  value.number = numbers[index];
  return true;
}

bool parse(std::string_view text, Path& value, base::Message& error) {
  if (text.empty()) {
    error << "expected a path";
    return false;
  }
  value.text = text;
  return true;
}

bool parse(std::string_view text, Address& value, base::Message& error) {
  constexpr std::string_view kUnix = "unix:";
  constexpr size_t kLongestHost = 253;
  if (text.starts_with(kUnix) && text != kUnix) {
    value = {Address::Kind::Unix, base::drop(text, kUnix.size())};
    return true;
  }
  const size_t colon = text.rfind(':');
  const bool has_host = colon != std::string_view::npos;
  std::string_view host = base::take(text, has_host ? colon : 0);
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  if (has_brackets) host = base::drop(base::take(host, host.size() - 1), 1);
  uint32_t port = 0;
  const bool has_port = read_number(base::drop(text, has_host ? colon + 1 : 0), 0, UINT16_MAX, port);
  if (has_port && has_host == !host.empty() && host.size() <= kLongestHost &&
      host.find_first_of(has_brackets ? "/[]" : "/[]:") == std::string_view::npos) {
    value = {has_host ? Address::Kind::Host : Address::Kind::Loopback, host, static_cast<uint16_t>(port)};
    return true;
  }
  error << "'" << base::take(text, 60) << "' is not an address; expected PORT, HOST:PORT or unix:PATH";
  if (has_port && colon == 0)
    error << "; " << port << " is on loopback, and 0.0.0.0:" << port << " open to all";
  return false;
}

bool parse(std::string_view text, Debug& value, base::Message& error) {
  constexpr std::string_view kNames[] = {"log", "guards", "off"};
  size_t index = 0;
  if (!parse_choice(text, kNames, index, error)) return false;
  value = index == 2 ? Debug{} : Debug{.log = value.log || index == 0, .guards = value.guards || index == 1};
  return true;
}

}  // namespace nexus::options
