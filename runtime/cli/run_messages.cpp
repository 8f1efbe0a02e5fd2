#include "cli/run_messages.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "cli/console.h"
#include "profile/flaws.h"
#include "wire/run_messages.h"

namespace nexus::cli {
namespace {

constexpr std::string_view kLinePrefix = "nexus: ";
// A collector drops a line for which there is no room.
constexpr int kFifoSize = 1 << 20;

std::string without_digits(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, absl::ascii_isdigit);
  return rest;
}

}  // namespace

// The folder's own mode decides who gets this far.
RunMessages::RunMessages(const std::string& folder) {
  const std::string path = folder + "/" + wire::kMessagesFile;
  mkfifo(path.c_str(), 0600);
  fifo_ = base::Descriptor(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  fchmod(fifo_.get(), 0622);
  fcntl(fifo_.get(), F_SETPIPE_SZ, kFifoSize);
}

void RunMessages::relay() {
  char buffer[4096];
  for (ssize_t size = 0;
       unfinished_.size() < kFifoSize && (size = read(fifo_.get(), buffer, sizeof buffer)) > 0;)
    unfinished_.append(buffer, static_cast<size_t>(size));
  std::string_view rest = unfinished_;
  for (size_t end = 0; (end = rest.find('\n')) != std::string_view::npos; rest.remove_prefix(end + 1))
    take(rest.substr(0, end));
  unfinished_ = std::string(rest.size() < kFifoSize ? rest : "");
}

void RunMessages::take(std::string_view line) {
  if (line.starts_with(kLinePrefix)) line.remove_prefix(kLinePrefix.size());
  if (line.starts_with(wire::kNoteOnPart)) {
    const std::string rest(line.substr(wire::kNoteOnPart.size()));
    keep_note(std::strtod(rest.c_str(), nullptr), std::string_view(rest).substr(rest.find(' ') + 1));
  } else if (said_.emplace(line).second) {
    note(line);
  }
}

void RunMessages::keep_note(double total, std::string_view text) {
  const size_t percent = text.find_first_not_of("0123456789.");
  const size_t cause = text.find_first_of(":,");
  const auto is_about = [&](profile::Flaw flaw) {
    return text.substr(0, cause).ends_with(profile::name_of(flaw));
  };
  if (cause != std::string_view::npos && text[percent] == '%' &&
      std::ranges::any_of(profile::kFlaws, is_about)) {
    causes_[std::string(text.substr(percent, cause - percent))][std::string(text.substr(cause))] +=
        total * std::strtod(std::string(text).c_str(), nullptr);
  } else if (said_.insert(without_digits(text)).second) {
    notes_.emplace_back(text);
  }
}

void RunMessages::say_flaws(const profile::Profile& whole, size_t type, const std::string& subject) {
  const profile::Flaws flaws = profile::flaws_of(whole, type);
  for (const profile::Flaw flaw : flaws.notable()) {
    const auto known = causes_.find(subject + " is " + std::string(profile::name_of(flaw)));
    if (known == causes_.end() || !said_.insert(known->first).second) continue;
    const auto most =
        std::ranges::max_element(known->second, {}, [](const auto& each) { return each.second; });
    note(absl::StrFormat("%.1f%s%s", 100 * flaws.share(flaw), known->first, most->first));
  }
}

void RunMessages::say_notes_on(const profile::Profile& whole) {
  relay();
  for (const std::string& text : std::exchange(notes_, {})) note(text);
  say_flaws(whole, whole.default_type, "%");
  if (const std::optional<size_t> bytes = profile::find_type(whole, "alloc_space"))
    say_flaws(whole, *bytes, "% of the memory");
}

}  // namespace nexus::cli
