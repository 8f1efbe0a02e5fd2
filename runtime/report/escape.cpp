#include "report/escape.h"

#include <absl/strings/str_replace.h>

#include "base/strings.h"

namespace nexus::report {

std::string json_text(WriteJson write) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream.SetBuffered();
  llvm::json::OStream json(stream);
  write(json);
  stream.flush();
  // The character is in strings only, where it could end a script element.
  return absl::StrReplaceAll(text, {{"<", "\\u003c"}});
}

void put_on_own_line(llvm::json::OStream& json, WriteJson write) { json.rawValue("\n" + json_text(write)); }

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
