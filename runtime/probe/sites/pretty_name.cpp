#include "probe/sites/pretty_name.h"

namespace nexus::probe {
namespace {

using base::drop;
using base::take;

constexpr std::string_view kOpening = "(<[{";
constexpr std::string_view kClosing = ")>]}";

// The length of the bracketed group that `text` starts with.
size_t group_length(std::string_view text) {
  size_t depth = 0;
  size_t parentheses = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(') ++parentheses;
    if (text[i] == ')') --parentheses;
    // There they may be comparisons or arrows, which have no partner.
    if (parentheses != 0 && (text[i] == '<' || text[i] == '>')) continue;
    if (kOpening.find(text[i]) != std::string_view::npos) ++depth;
    if (kClosing.find(text[i]) != std::string_view::npos && --depth == 0) return i + 1;
  }
  return text.size();
}

size_t word_length(std::string_view text) {
  size_t length = 0;
  while (length < text.size() && (base::is_identifier_character(text[length]) || text[length] == '~' ||
                                  text[length] == '$' || (text[length] & 0x80) != 0)) {
    ++length;
  }
  return length;
}

// From the word `operator` to its parameters.
size_t operator_length(std::string_view text) {
  return std::min(text.find('(', text.starts_with("operator()") ? 10 : 8), text.size());
}

bool is_lambda(std::string_view text) {
  return text.starts_with("<lambda") || text.starts_with("(lambda") || text.starts_with("(anonymous class)");
}

// Whether `text` starts with the bracket around a function that returns a pointer to a function or an array.
bool opens_declarator(std::string_view text) {
  const size_t pointer = text.find("::*");
  return text.starts_with("(*") || text.starts_with("(&") ||
         (text.starts_with('(') && pointer < text.find_first_of("()", 1));
}

}  // namespace

void append_qualified_name(NameText& name, std::string_view pretty) {
  const size_t start = name.view().size();
  bool after_parameters = false;
  bool in_lambda = false;
  const auto add = [&](std::string_view part) {
    if (name.view().size() != start) name << "::";
    name << part;
    after_parameters = false;
  };
  for (std::string_view rest = pretty; !rest.empty();) {
    size_t length = word_length(rest);
    if (rest.starts_with("::")) {
      length = 2;
      after_parameters = false;
    } else if (is_lambda(rest)) {
      length = group_length(rest);
      add("lambda");
      in_lambda = true;
      // GCC may go on with `mutable`.
      after_parameters = true;
    } else if (name.view().size() == start && opens_declarator(rest)) {
      length = 1;
    } else if (rest.starts_with("(anonymous namespace)")) {
      length = group_length(rest);
    } else if (kOpening.find(rest[0]) != std::string_view::npos) {
      length = group_length(rest);
      after_parameters |= rest[0] == '(' && name.view().size() != start && !name.view().ends_with("decltype");
    } else if (length == 0) {
      length = 1;
      // All before this was the return type.
      if (!after_parameters && !in_lambda) name.shorten_to(start);
    } else if (!after_parameters) {
      if (take(rest, length) == "operator") length = operator_length(rest);
      if (!in_lambda || take(rest, length) != "operator()") add(take(rest, length));
    }
    rest = drop(rest, length);
  }
  if (name.view().size() == start) name << pretty;
}

}  // namespace nexus::probe
