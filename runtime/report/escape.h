// Users' text inside each of the languages that reports are written in.
#pragma once

#include <llvm/Support/JSON.h>

#include <string>
#include <string_view>

namespace nexus::report {

using WriteJson = llvm::function_ref<void(llvm::json::OStream&)>;

// The value that `write` writes, in a spelling that is safe inside an HTML script element too. LLVM takes valid
// UTF-8 only, so users' text goes through base::printable first.
std::string json_text(WriteJson write);
// Starts a new line for the next value of `json`, so that a long list can be read with grep.
void put_on_own_line(llvm::json::OStream& json, WriteJson write);
// Text for the content of an element, or for a quoted attribute.
std::string xml_text(std::string_view text);
// A code span that fits in a cell of a table.
std::string markdown_code(std::string_view text);

}  // namespace nexus::report
