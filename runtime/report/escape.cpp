#include "report/escape.h"

#include <absl/strings/str_replace.h>

#include "base/strings.h"

namespace nexus::report {

std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : base::printable(text)) {
    if (c == '"' || c == '\\') result += '\\';
    if (c == '<') {
      result += "\\u003c";
    } else {
      result += c;
    }
  }
  return result + '"';
}

std::string xml_text(std::string_view text) {
  return absl::StrReplaceAll(
      base::printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string markdown_code(std::string_view text) {
  // A backslash of the name would take the place of the one that keeps a bar inside its cell.
  const std::string code = absl::StrReplaceAll(base::printable(text), {{"\\|", "\\x5c\\|"}, {"|", "\\|"}});
  std::string fence = "`";
  while (code.find(fence) != std::string::npos) fence += '`';
  const std::string padding = fence.size() > 1 || code.empty() ? " " : "";
  return fence + padding + code + padding + fence;
}

}  // namespace nexus::report
