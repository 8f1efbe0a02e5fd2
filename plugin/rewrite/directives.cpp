#include "rewrite/directives.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/STLExtras.h>

#include <span>

namespace nexus::rewrite {
namespace {

struct Piece {
  clang::tok::TokenKind kind;
  size_t start;
  size_t end;
  std::string text;  // without line splices
};
using Line = std::span<const Piece>;

std::string without_splices(llvm::StringRef written) {
  std::string text;
  while (!written.empty()) {
    llvm::StringRef rest = written.drop_front().ltrim(" \t");
    if (written.front() == '\\' && (rest.consume_front("\r\n") || rest.consume_front("\n"))) {
      written = rest;
    } else {
      text += written.front();
      written = written.drop_front();
    }
  }
  return text;
}

// The tokens of each directive, without its hash.
std::vector<std::vector<Piece>> split(llvm::StringRef text, const clang::LangOptions& language) {
  std::vector<std::vector<Piece>> lines;
  clang::Lexer lexer(clang::SourceLocation(), language, text.begin(), text.begin(), text.end());
  bool is_directive = false;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) {
      is_directive = token.is(clang::tok::hash);
      if (is_directive) lines.emplace_back();
    } else if (is_directive) {
      const size_t end = lexer.getCurrentBufferOffset();
      const size_t start = end - token.getLength();
      lines.back().push_back({token.getKind(), start, end, without_splices(text.slice(start, end))});
    }
  }
  return lines;
}

void add_words(Line line, Words& words) {
  for (const Piece& piece : line) {
    if (piece.kind == clang::tok::raw_identifier || piece.kind == clang::tok::string_literal)
      words.push_back(piece.text);
  }
}

// `operand` is not empty, and reaches to the end of the line.
Lookup read_lookup(llvm::StringRef text, Lookup::Kind kind, const Piece& keyword, Line operand) {
  const Piece& first = operand.front();
  Lookup lookup{kind, keyword.text, keyword.start, first.start, first.end, {}, false, {}};
  if (first.kind == clang::tok::string_literal) {
    lookup.name = first.text.substr(1, first.text.size() - 2);
  } else if (const size_t closer = text.find('>', first.start);
             first.text.starts_with('<') && closer < text.size()) {
    lookup.name = without_splices(text.slice(first.start, closer)).substr(1);
    lookup.is_angled = true;
    lookup.end = closer + 1;
  } else {
    add_words(operand, lookup.macros);
    if (kind == Lookup::Kind::Include) lookup.end = operand.back().end;
  }
  return lookup;
}

void read_condition(llvm::StringRef text, Line line, Directives& found) {
  for (; !line.empty(); line = line.subspan(1)) {
    const std::string& word = line.front().text;
    const bool is_test = word == "__has_include" || word == "__has_include_next";
    if ((!is_test && word != "__has_embed") || line.size() < 4 || line[1].kind != clang::tok::l_paren) {
      add_words(line.first(1), found.tested);
      continue;
    }
    Lookup lookup =
        read_lookup(text, is_test ? Lookup::Kind::Test : Lookup::Kind::Data, line.front(), line.subspan(2));
    if (!lookup.name.empty()) {
      while (line.size() > 1 && line.front().start < lookup.end) line = line.subspan(1);
      if (is_test) lookup.end = line.front().end;
    }
    found.lookups.push_back(std::move(lookup));
  }
}

void read_directive(llvm::StringRef text, Line line, Directives& found) {
  const std::string& word = line.front().text;
  const Line rest = line.subspan(1);
  if (word.starts_with("if") || word.starts_with("el") || word == "endif") {
    found.conditionals.push_back({line.front().start, word.starts_with("if") ? 1 : word == "endif" ? -1 : 0});
    if (word.ends_with("if")) read_condition(text, rest, found);
  } else if (rest.empty()) {
    return;
  } else if (word == "include" || word == "include_next" || word == "import") {
    found.lookups.push_back(read_lookup(text, Lookup::Kind::Include, line.front(), rest));
  } else if (word == "embed") {
    found.lookups.push_back(read_lookup(text, Lookup::Kind::Data, line.front(), rest));
  } else if (word == "pragma" && rest.size() > 2 && rest[1].text == "dependency") {
    found.lookups.push_back(read_lookup(text, Lookup::Kind::Data, rest[1], rest.subspan(2)));
  } else if (word == "define") {
    add_words(rest.subspan(1), found.definitions.emplace_back(rest.front().text, Words()).second);
  }
}

}  // namespace

Directives Directives::scan(llvm::StringRef text, const clang::LangOptions& language) {
  Directives found;
  for (const std::vector<Piece>& line : split(text, language)) {
    if (!line.empty()) read_directive(text, line, found);
  }
  return found;
}

bool Directives::are_in_one_branch(size_t first, size_t second) const {
  int depth = 0;
  for (const Conditional& conditional : conditionals) {
    if (conditional.offset < first || conditional.offset > second) continue;
    if (depth == 0 && conditional.depth_change <= 0) return false;
    depth += conditional.depth_change;
  }
  return depth == 0;
}

bool Directives::has_conditional_between(size_t first, size_t second) const {
  return llvm::any_of(conditionals, [&](const Conditional& conditional) {
    return conditional.offset > first && conditional.offset < second;
  });
}

}  // namespace nexus::rewrite
