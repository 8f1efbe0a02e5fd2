// The directives of one file as they are written, in all branches: the real compiler may take an #if that Clang does not.
#pragma once

#include <clang/Basic/LangOptions.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>
#include <vector>

namespace nexus::rewrite {

// Identifiers, and string literals with their quotes.
using Words = std::vector<std::string>;

// A place where the preprocessor looks for a file.
struct Lookup {
  enum class Kind : uint8_t {
    Include,  // #include, #include_next and #import
    Test,     // __has_include and __has_include_next
    Data,     // #embed, __has_embed and #pragma GCC dependency
  };
  Kind kind;
  std::string keyword;
  size_t start = 0;    // of the keyword
  size_t operand = 0;  // where the name or the macro starts
  size_t end = 0;      // of the operand; that of a test includes the closing parenthesis
  std::string name;    // empty if it comes from a macro
  bool is_angled = false;
  Words macros;

  [[nodiscard]] bool is_next() const { return keyword.ends_with("_next"); }
};

struct Directives {
  struct Conditional {
    size_t offset;
    int depth_change;  // 0 for #else and #elif
  };

  std::vector<Lookup> lookups;
  std::vector<Conditional> conditionals;
  Words tested;  // the words of the conditions, which may lead to a test through macros
  std::vector<std::pair<std::string, Words>> definitions;

  // `text` must be followed by a zero.
  static Directives scan(llvm::StringRef text, const clang::LangOptions& language);

  // Whether every compiler that reads one of the two offsets also reads the other.
  [[nodiscard]] bool are_in_one_branch(size_t first, size_t second) const;
  [[nodiscard]] bool has_conditional_between(size_t first, size_t second) const;
};

}  // namespace nexus::rewrite
