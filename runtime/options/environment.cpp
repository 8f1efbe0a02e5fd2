#include "options/environment.h"

#include "base/printable.h"
#include "options/arguments.h"
#include "options/glob.h"

namespace nexus::options {
namespace {

constexpr std::string_view kSeparators = " ,\t\r\n";

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool skip(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

std::string_view Environment::scan_word(std::string_view& text, std::string_view stops,
                                        base::Message& error) {
  const size_t start = unquoted_.view().size();
  // Only a leading quote quotes, so that a path may hold an apostrophe.
  if (!text.empty() && is_one_of(text[0], "\"'")) {
    const char quote = text[0];
    while (text.starts_with(quote)) {
      const size_t close = text.find(quote, 1);
      if (close == std::string_view::npos) error << "the quote is not closed";
      unquoted_ << base::drop(base::take(text, close), 1);
      text = base::drop(base::drop(text, close), 1);
      if (text.starts_with(quote)) unquoted_ << quote;  // A doubled quote stands for itself.
    }
  }
  const bool is_pattern = stops == "=";
  while (!text.empty() && !is_one_of(text[0], kSeparators)) {
    // No value begins with "=" or ">=", so in `operator===5` and `operator<=>=5` the last sign is the item's.
    const bool is_in_operator = is_pattern && (text.starts_with("==") || text.starts_with("=>="));
    if (is_one_of(text[0], stops) && !is_in_operator) break;
    // In a pattern a backslash protects the next character; the glob removes it.
    const size_t length = is_pattern && text[0] == '\\' ? 2 : 1;
    unquoted_ << base::take(text, length);
    text = base::drop(text, length);
  }
  return base::drop(unquoted_.view(), start);
}

bool Environment::scan(std::string_view& text, Item& item, base::Message& error) {
  item.key = scan_word(text, "@=", error);
  const bool has_pattern = skip(text, '@');
  if (has_pattern) item.pattern = scan_word(text, "=", error);
  const bool has_value = skip(text, '=');
  if (has_value) item.value = scan_word(text, "", error);
  if (!error.empty()) return false;

  if (!has_value && (item.key == "quiet" || item.key == "help")) item.value = "on";
  if (!has_value && item.key == "debug") item.value = "log";
  if (has_pattern && item.pattern.empty()) {
    error << "the pattern after @ is empty";
  } else if (unquoted_.was_cut() || count_ == std::size(items_)) {
    error << "NEXUS_OPTIONS is too long";
  } else if (Settings trial;
             trial.set(item.key, item.value, has_pattern ? Reach::Function : Reach::Process, error)) {
    return (item.key != "trace_file" && item.key != "listen") || check_file_pattern(item.value, error);
  }
  return false;
}

void Environment::read(std::string_view text, Warn warn) {
  while (!(text = base::drop(text, text.find_first_not_of(kSeparators))).empty()) {
    const std::string_view from_item = text;
    const size_t kept = unquoted_.view().size();
    Item item;
    base::Message error;
    if (scan(text, item, error)) {
      items_[count_++] = item;
      continue;
    }
    unquoted_.shorten_to(kept);
    base::Message line;
    const auto append = [&line](std::string_view piece) { line << piece; };
    line << "NEXUS_OPTIONS: ignoring '";
    base::for_each_printable(base::take(from_item, std::min<size_t>(from_item.size() - text.size(), 80)),
                             append);
    line << "': ";
    base::for_each_printable(error.view(), append);
    warn(line.view());
  }
}

void Environment::apply(Settings& settings, std::optional<std::string_view> function) const {
  base::Message unused;
  for (const Item& item : items()) {
    if (item.pattern.empty() || (function && glob_matches(item.pattern, *function))) {
      if (function) item.was_applied = true;
      settings.set(item.key, item.value, Reach::Process, unused);
    }
  }
}

}  // namespace nexus::options
