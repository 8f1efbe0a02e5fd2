// The types of option values and their parsers. A parser that fails leaves its value alone and appends the cause.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/text.h"

namespace nexus::options {

enum class Threads : uint8_t { All, Caller };
enum class Clock : uint8_t { Cpu, Wall };
enum class TraceMode : uint8_t { Timestamp, Emit, None };
enum class Users : uint8_t { Own, All };
enum class Overflow : uint8_t { Wait, Drop };
enum class FirstWrite : uint8_t { Wait, Async };
enum class Sampler : uint8_t { Auto, Timer };

constexpr uint32_t kMaxRate = 20'000;
constexpr uint32_t kMaxDepth = 4096;

struct Rate {
  uint32_t hz;  // with `is_auto`, the highest
  bool is_auto = false;
};
constexpr Rate kAutoRate{1000, true};
struct Depth {
  uint32_t frames;
};
struct Duration {
  uint64_t ns;
};
struct Memory {
  bool is_on = false;
  uint64_t interval = 0;  // the mean bytes between samples; 0 lets the runtime choose
};
struct Keep {
  bool slow_calls = false;
  uint64_t last_ns = 0;

  [[nodiscard]] bool is_all() const { return !slow_calls && last_ns == 0; }
};
struct Signal {
  int number;
};
struct Path {
  std::string_view text;  // points into the parsed input
};
struct Address {
  enum class Kind : uint8_t { None, Loopback, Host, Unix };
  Kind kind = Kind::None;
  std::string_view name{};  // a host without brackets, or a path; points into the parsed input
  uint16_t port = 0;
};
struct Debug {
  bool log = false;
  bool guards = false;
};

bool parse(std::string_view text, bool& value, base::Message& error);
bool parse(std::string_view text, Threads& value, base::Message& error);
bool parse(std::string_view text, Clock& value, base::Message& error);
bool parse(std::string_view text, TraceMode& value, base::Message& error);
bool parse(std::string_view text, Users& value, base::Message& error);
bool parse(std::string_view text, Overflow& value, base::Message& error);
bool parse(std::string_view text, FirstWrite& value, base::Message& error);
bool parse(std::string_view text, Sampler& value, base::Message& error);
bool parse(std::string_view text, Rate& value, base::Message& error);
bool parse(std::string_view text, Depth& value, base::Message& error);
bool parse(std::string_view text, Duration& value, base::Message& error);
bool parse(std::string_view text, Memory& value, base::Message& error);
bool parse(std::string_view text, Keep& value, base::Message& error);
bool parse(std::string_view text, Signal& value, base::Message& error);
bool parse(std::string_view text, Path& value, base::Message& error);
bool parse(std::string_view text, Address& value, base::Message& error);
bool parse(std::string_view text, Debug& value, base::Message& error);

std::string_view name_of(TraceMode mode);

}  // namespace nexus::options
