#include "rewrite/observer.h"

#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>

#include "source/diagnostics.h"
#include "source/selection.h"

namespace nexus::rewrite {

Observed::Position position_of(const clang::SourceManager& sources, clang::SourceLocation location) {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  return {sources.getFileEntryForID(file), offset};
}

bool tells_compilers_apart(llvm::StringRef text) {
  return text.contains("__clang") || text.contains("__GNUC");
}

void Observer::on_include(clang::SourceLocation /*hash*/, const clang::Token& keyword,
                          llvm::StringRef spelling, bool is_angled, clang::CharSourceRange /*spelling_range*/,
                          clang::OptionalFileEntryRef file, clang::SrcMgr::CharacteristicKind kind) {
  if (!file) return;
  const Observed::Position position = position_of(sources_, keyword.getLocation());
  const bool is_first = observed_.is_system.emplace(*file, clang::SrcMgr::isSystem(kind)).second;
  observed_.inclusions.push_back({position.first, *file, is_first});
  observed_.included_names[position].emplace(spelling, is_angled);
}

void Observer::HasInclude(clang::SourceLocation location, llvm::StringRef name, bool is_angled,
                          clang::OptionalFileEntryRef /*file*/, clang::SrcMgr::CharacteristicKind /*kind*/) {
  if (location.isMacroID() && !is_angled)
    observed_.tested_by_macro[position_of(sources_, location).first].emplace(name);
}

void Observer::MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                            clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) {
  const llvm::StringRef macro = name.getIdentifierInfo()->getName();
  const auto file = [&] { return position_of(sources_, name.getLocation()).first; };
  if (macro == "__BASE_FILE__") observed_.uses_base_file = true;
  if (macro == "__TIMESTAMP__") observed_.uses_timestamp.insert(file());
  if (macro == "__has_include_next" && name.getLocation().isMacroID())
    observed_.tests_next_by_macro.insert(file());
}

void Observer::PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind /*introducer*/) {
  constexpr size_t kEnough = 80;
  // A _Pragma has a lexer of its own. Clang has no other kind of PreprocessorLexer.
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast)
  const auto* lexer = static_cast<const clang::Lexer*>(preprocessor_.getCurrentLexer());
  if (lexer == nullptr) return;
  const llvm::StringRef rest(lexer->getBufferLocation(),
                             static_cast<size_t>(lexer->getBuffer().end() - lexer->getBufferLocation()));
  observed_.pragmas.emplace(position_of(sources_, location), rest.take_front(kEnough).ltrim(" \t\r\n\\"));
}

void Observer::SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) {
  static const llvm::Regex attribute("NEXUS_(PROFILE|TRACE)\\(|nexus(::|_)(profile|trace)");
  const clang::SourceLocation start = range.getBegin();
  if (sources_.isInSystemHeader(start) || plugin::is_nexus_header(sources_.getFilename(start))) return;
  const llvm::StringRef text = sources_.getBufferData(sources_.getFileID(start));
  if (tells_compilers_apart(text) &&
      attribute.match(text.slice(sources_.getFileOffset(start), sources_.getFileOffset(range.getEnd())))) {
    plugin::report_warning(
        preprocessor_.getDiagnostics(), start,
        "nexus-rewrite reads this file as Clang, so it does not see the attributes in this "
        "branch; if GCC takes it, use NEXUS_PROFILE_SCOPE or NEXUS_TRACE_SCOPE there");
  }
}

}  // namespace nexus::rewrite
