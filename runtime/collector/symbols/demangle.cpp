#include "collector/symbols/demangle.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>
#include <llvm/Support/ConvertUTF.h>

#include <charconv>
#include <cstdlib>
#include <memory>
#include <memory_resource>
#include <optional>
#include <tuple>
#include <vector>

namespace nexus::collector {
namespace {

namespace itanium = llvm::itanium_demangle;

std::string take_text(char* allocated) {
  const std::unique_ptr<char, decltype(&std::free)> text(allocated, &std::free);
  return text != nullptr ? text.get() : "";
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): LLVM calls these
class NodeArena {
 public:
  template <class Node, class... Arguments>
  itanium::Node* makeNode(Arguments&&... arguments) {
    if constexpr (std::is_same_v<Node, itanium::ModuleEntity>) {
      // The module that a name is attached to is no part of it in the source.
      return std::get<1>(std::tuple(arguments...));
    } else {
      return new (memory_.allocate(sizeof(Node), alignof(Node))) Node(std::forward<Arguments>(arguments)...);
    }
  }
  void* allocateNodeArray(size_t size) { return memory_.allocate(size * sizeof(void*)); }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

// LLVM's parser gives up on a template parameter of an enclosing template, which concepts and generic lambdas
// refer to. Those references are in parts that a name does not show.
struct LenientParser : itanium::AbstractManglingParser<LenientParser, NodeArena> {
  explicit LenientParser(std::string_view symbol)
      : AbstractManglingParser(symbol.data(), symbol.data() + symbol.size()) {}

  itanium::Node* parseTemplateParam() {
    const char* const start = First;
    itanium::Node* known = AbstractManglingParser::parseTemplateParam();
    return known == nullptr && First != start && First[-1] == '_' ? make<itanium::NameType>("auto") : known;
  }
};
// NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

std::string print(const itanium::Node& node) {
  itanium::OutputBuffer text;
  node.print(text);
  text += '\0';
  return take_text(text.getBuffer());
}

// The types of a template may hold expressions that LLVM cannot read, while its name is plain.
std::string name_of_template(std::string_view symbol) {
  LenientParser parser(symbol);
  const itanium::Node* name = parser.parse(/*ParseParams=*/false);
  std::string text = name != nullptr ? print(*name) : "";
  return text.ends_with('>') ? text : "";
}

std::string demangle_cxx(std::string_view symbol, bool with_parameters) {
  LenientParser parser(symbol);
  const itanium::Node* root = parser.parse();
  if (root == nullptr) return with_parameters ? "" : name_of_template(symbol);
  if (root->getKind() == itanium::Node::KDotSuffix) {
    static_cast<const itanium::DotSuffix*>(root)->match(
        [&](const itanium::Node* prefix, std::string_view /*suffix*/) { root = prefix; });
  }
  if (!with_parameters && root->getKind() == itanium::Node::KFunctionEncoding)
    root = static_cast<const itanium::FunctionEncoding*>(root)->getName();
  return print(*root);
}

// What stands between two dollar signs in Rust's legacy mangling.
std::optional<std::string> rust_escape(std::string_view code) {
  constexpr std::pair<std::string_view, const char*> kEscapes[] = {
      {"SP", "@"}, {"BP", "*"}, {"RF", "&"}, {"LT", "<"}, {"GT", ">"}, {"LP", "("}, {"RP", ")"}, {"C", ","}};
  for (const auto& [escape, meaning] : kEscapes) {
    if (code == escape) return meaning;
  }
  unsigned point = 0;
  char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char* end = bytes;
  if (!code.starts_with('u') || std::from_chars(code.begin() + 1, code.end(), point, 16).ptr != code.end() ||
      !llvm::ConvertCodePointToUTF8(point, end)) {
    return std::nullopt;
  }
  return std::string(bytes, end);
}

std::string unescape_rust(std::string_view part) {
  if (part.starts_with("_$")) part.remove_prefix(1);
  std::string text;
  while (!part.empty()) {
    const size_t end = part.starts_with('$') ? part.find('$', 1) : std::string_view::npos;
    const auto escaped = end != std::string_view::npos ? rust_escape(part.substr(1, end - 1)) : std::nullopt;
    const size_t length = escaped ? end + 1 : part.starts_with("..") ? 2 : 1;
    text += escaped ? *escaped : length == 2 ? "::" : std::string(1, part[0]);
    part.remove_prefix(length);
  }
  return text;
}

// It looks like a C++ variable whose last part is a hash: _ZN3geo4area17h0123456789abcdefE.
std::string demangle_legacy_rust(std::string_view symbol) {
  if (!symbol.starts_with("_ZN")) return {};
  symbol.remove_prefix(3);
  std::vector<std::string_view> parts;
  while (!symbol.starts_with('E')) {
    size_t length = 0;
    const auto [text, error] = std::from_chars(symbol.begin(), symbol.end(), length);
    if (error != std::errc{} || length > static_cast<size_t>(symbol.end() - text)) return {};
    parts.emplace_back(text, length);
    symbol = {text + length, symbol.end()};
  }
  const std::string_view hash = parts.size() > 1 ? parts.back() : "";
  if (hash.size() != 17 || hash[0] != 'h' || hash.find_first_not_of("0123456789abcdef", 1) != hash.npos ||
      (symbol != "E" && !symbol.starts_with("E."))) {
    return {};
  }
  parts.pop_back();
  return absl::StrJoin(parts,
                       "::", [](std::string* name, std::string_view part) { *name += unescape_rust(part); });
}

// Compilers append these to the parts and copies of a function. Generated code and Go have dots of their own.
std::string_view without_c_suffix(std::string_view symbol) {
  const size_t dot = symbol.find_first_of(". ");
  const std::string_view rest = symbol.substr(std::min(dot, symbol.size()));
  const std::string_view first = rest.substr(0, rest.find('.', 1));
  for (const std::string_view suffix : {".cold", ".part", ".isra", ".constprop", ".llvm", ".lto_priv",
                                        ".traced", ".await", ".localalias", ".specialized", ".__uniq"}) {
    if (first == suffix) return symbol.substr(0, dot);
  }
  return symbol;
}

std::string plain_name(std::string_view symbol) {
  std::string name;
  if (symbol.starts_with("_R")) name = take_text(llvm::rustDemangle(symbol.substr(0, symbol.find('.'))));
  if (symbol.starts_with("_Z")) name = demangle_legacy_rust(symbol);
  if (symbol.starts_with("_Z") && name.empty()) name = demangle_cxx(without_coroutine_frame(symbol), false);
  if (!name.empty()) return name;
  return std::string(symbol.starts_with("_Z") ? symbol : without_c_suffix(symbol));
}

size_t openmp_suffix_at(std::string_view symbol) {
  return std::min({symbol.find(".omp_outlined"), symbol.find("._omp_fn."), symbol.find(".omp_task_entry")});
}

std::string openmp_name(std::string_view symbol, int64_t line) {
  const size_t at = openmp_suffix_at(symbol);
  const std::string_view suffix = symbol.substr(at);
  std::string name = at != 0 ? plain_name(symbol.substr(0, at)) + "::" : "";
  name += suffix.find(".omp.reduction") != std::string_view::npos ? "omp_reduction" : "omp_region";
  if (line != 0) return absl::StrCat(name, "@", line);
  // The compiler's own number keeps the regions of a function apart.
  const std::string_view number = suffix.substr(std::min(suffix.find_first_of("0123456789"), suffix.size()));
  return number.empty() ? name : name.append(".").append(number.substr(0, number.find('.')));
}

}  // namespace

bool is_openmp_region(std::string_view symbol) { return openmp_suffix_at(symbol) != std::string_view::npos; }

std::string readable_name(std::string_view symbol, int64_t line) {
  constexpr std::string_view kStub = "@plt";
  if (symbol.ends_with(kStub))
    return plain_name(symbol.substr(0, symbol.size() - kStub.size())).append(kStub);
  return is_openmp_region(symbol) ? openmp_name(symbol, line) : plain_name(symbol);
}

std::string_view without_coroutine_frame(std::string_view symbol) {
  constexpr std::string_view kFrame = ".Frame";
  const size_t end = symbol.rfind(kFrame);
  if (end == std::string_view::npos) return symbol;
  // The type's name is the coroutine's symbol and ".Frame", and its length stands before it.
  for (size_t start = symbol.find("_Z", 1); start < end; start = symbol.find("_Z", start + 1)) {
    if (symbol.substr(0, start).ends_with(std::to_string(end + kFrame.size() - start)))
      return symbol.substr(start, end - start);
  }
  return symbol.ends_with(kFrame) ? symbol.substr(0, end) : symbol;
}

std::string signature_of(std::string_view symbol) { return demangle_cxx(symbol, true); }

std::string class_of(const std::string& symbol) {
  LenientParser parser(symbol);
  const itanium::Node* name = symbol.starts_with("_ZN") ? parser.parse(/*ParseParams=*/false) : nullptr;
  while (name != nullptr) {
    switch (name->getKind()) {
      case itanium::Node::KAbiTagAttr:
        name = static_cast<const itanium::AbiTagAttr*>(name)->Base;
        break;
      case itanium::Node::KNameWithTemplateArgs:
        name = static_cast<const itanium::NameWithTemplateArgs*>(name)->Name;
        break;
      case itanium::Node::KNestedName:
        return print(*static_cast<const itanium::NestedName*>(name)->Qual);
      default:
        return {};
    }
  }
  return {};
}

}  // namespace nexus::collector
