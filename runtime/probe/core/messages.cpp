#include "probe/core/messages.h"

#include <fcntl.h>
#include <poll.h>

#include "probe/core/per_process.h"
#include "probe/system/system.h"

namespace nexus::probe {
namespace {

constexpr int kStderr = 2;

NEXUS_PER_PROCESS PerProcess<std::atomic<uint32_t>> warnings_given;

bool is_first(Warning warning) {
  const uint32_t bit = 1U << static_cast<int>(warning);
  return (warnings_given->fetch_or(bit) & bit) == 0;
}

bool becomes_writable(int file) {
  pollfd descriptor{file, POLLOUT, 0};
  timespec patience = sys::to_timespec(5 * sys::kSecond);
  return sys::call(SYS_ppoll, &descriptor, 1, &patience) != 0;
}

void discard_signal(int signal) {
  const uint64_t set = sys::signal_bit(signal);
  const timespec now{};
  sys::call(SYS_rt_sigtimedwait, &set, 0, &now, 8);
}

void dump(const wire::Guard& guard, std::string_view side, std::string_view what) {
  if (guard.intact()) return;
  char hex[3 * sizeof guard];
  const auto* bytes = reinterpret_cast<const unsigned char*>(&guard);
  for (size_t i = 0; i < sizeof guard; ++i) {
    hex[3 * i] = ' ';
    hex[(3 * i) + 1] = "0123456789abcdef"[bytes[i] >> 4];
    hex[(3 * i) + 2] = "0123456789abcdef"[bytes[i] & 15];
  }
  say({"the guard zone ", side, what, " is damaged:", {hex, sizeof hex}});
}

void write_pieces(int file, std::span<iovec> pieces) {
  const sys::BlockedSignals blocked(sys::signal_bit(SIGPIPE) | sys::signal_bit(SIGXFSZ));
  while (!pieces.empty()) {
    const long result = sys::call(SYS_writev, file, pieces.data(), pieces.size());
    if (result == -EINTR || (result == -EAGAIN && becomes_writable(file))) continue;
    if (result == -EPIPE) discard_signal(SIGPIPE);
    if (result == -EFBIG) discard_signal(SIGXFSZ);
    if (result <= 0) return;
    auto written = static_cast<size_t>(result);
    for (; !pieces.empty() && written >= pieces[0].iov_len; pieces = pieces.subspan(1)) {
      written -= pieces[0].iov_len;
    }
    if (!pieces.empty())
      pieces[0] = {static_cast<char*>(pieces[0].iov_base) + written, pieces[0].iov_len - written};
  }
}

}  // namespace

constinit base::Text<wire::kPathSize> run_messages_path;

const char* run_messages() { return run_messages_path.view().empty() ? nullptr : run_messages_path.c_str(); }

void write_stderr(std::span<iovec> pieces) { write_pieces(kStderr, pieces); }

void say(std::initializer_list<std::string_view> pieces) {
  iovec line[16];
  size_t count = 0;
  const auto add = [&](std::string_view text) {
    line[count++] = {const_cast<char*>(text.data()), text.size()};
  };
  add("nexus: ");
  for (const std::string_view piece : pieces) {
    if (count < 15) add(piece);
  }
  add("\n");
  if (run_messages() == nullptr) return write_stderr({line, count});
  const long fifo = sys::call(SYS_openat, AT_FDCWD, run_messages(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
  if (fifo < 0) return;
  write_pieces(static_cast<int>(fifo), {line, count});
  sys::call(SYS_close, fifo);
}

void warn_once(Warning warning, std::string_view text, std::string_view detail) {
  if (is_first(warning) && !text.empty()) say({text, detail});
}

void check_guards(const void* payload, size_t size, std::string_view what) {
  const wire::Guard& front = static_cast<const wire::Guard*>(payload)[-1];
  const auto& back = *reinterpret_cast<const wire::Guard*>(static_cast<const char*>(payload) + size);
  if ((front.intact() && back.intact()) || !is_first(Warning::Guard)) return;
  dump(front, "before ", what);
  dump(back, "after ", what);
}

}  // namespace nexus::probe
