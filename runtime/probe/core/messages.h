// The probe's messages to the user, and its writes to the program's stderr. Safe anywhere.
#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "base/text.h"
#include "wire/blocks.h"
#include "wire/header.h"

namespace nexus::probe {

// Writes all pieces, with one system call if it can. A closed pipe raises no signal.
void write_stderr(std::span<iovec> pieces);

// The FIFO of wire/run_messages.h. Outside `nexus run` the path is empty, and the function returns null.
extern constinit base::Text<wire::kPathSize> run_messages_path;
const char* run_messages();

// One line that starts with "nexus: ", on stderr or through `nexus run`. At most 14 pieces.
void say(std::initializer_list<std::string_view> pieces);

enum class Warning : uint8_t {
  Memory,
  Timers,
  Collector,
  Functions,
  Threads,
  Guard,
  Version,
  Marks,
  LabelKeys,
  Coroutines
};
// Says the line, unless this process has had a warning of that kind. An empty text only counts as one.
void warn_once(Warning warning, std::string_view text, std::string_view detail = {});

// For debug=guards: dumps the block's guard zones if they are damaged.
void check_guards(const void* payload, size_t size, std::string_view what);

}  // namespace nexus::probe
