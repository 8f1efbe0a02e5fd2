#include "collector/system/proc_files.h"

#include <algorithm>
#include <charconv>

#include "base/system.h"

namespace nexus::collector {
namespace {

uint64_t leading_number(std::string_view text, int base) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

}  // namespace

std::string read_proc_status(const std::string& process) {
  return base::read_whole("/proc/" + process + "/status").value_or("");
}

std::string_view status_value(std::string_view status, std::string_view key) {
  for (size_t at = status.find(key); at != std::string_view::npos; at = status.find(key, at + 1)) {
    const std::string_view rest = status.substr(at + key.size());
    if ((at == 0 || status[at - 1] == '\n') && rest.starts_with(":\t"))
      return rest.substr(2, rest.find('\n') - 2);
  }
  return {};
}

uint64_t status_number(std::string_view status, std::string_view key, int base) {
  const std::string_view value = status_value(status, key);
  return leading_number(value.substr(value.rfind('\t') + 1), base);
}

uint64_t stat_number(std::string_view stat, StatField field) {
  // The second field is the name, which may hold any character.
  size_t space = stat.rfind(')');
  for (int number = 2; number < static_cast<int>(field) && space != std::string_view::npos; ++number)
    space = stat.find(' ', space + 1);
  return space != std::string_view::npos ? leading_number(stat.substr(space), 10) : 0;
}

uint64_t read_stat_number(uint32_t proc_pid, StatField field) {
  return stat_number(base::read_whole("/proc/" + std::to_string(proc_pid) + "/stat").value_or(""), field);
}

}  // namespace nexus::collector
