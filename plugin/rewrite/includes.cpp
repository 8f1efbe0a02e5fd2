#include "rewrite/includes.h"

#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>

#include "source/diagnostics.h"
#include "source/selection.h"

namespace nexus::rewrite {

IncludeFollower::IncludeFollower(clang::Preprocessor& preprocessor, Copies& copies)
    : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), copies_(copies) {
  const clang::OptionalFileEntryRef source = sources_.getFileEntryRefForID(sources_.getMainFileID());
  if (Copy* copy = source ? add_copy(*source) : nullptr) {
    copy->mark_as_source();
    files_[*source] = copy;
  }
}

fs::path IncludeFollower::path_of(clang::FileEntryRef file) const {
  llvm::SmallString<256> path = file.getName();
  sources_.getFileManager().makeAbsolutePath(path);
  return real_path(path.c_str());
}

Copy* IncludeFollower::add_copy(clang::FileEntryRef file) {
  const auto content = sources_.getMemoryBufferForFileOrNone(file);
  return content ? &copies_.add(path_of(file), content->getBuffer()) : nullptr;
}

Place IncludeFollower::place_of(clang::SourceLocation location) const {
  if (location.isInvalid() || location.isMacroID()) return {};
  const auto [file, offset] = sources_.getDecomposedLoc(location);
  return {files_.lookup(sources_.getFileEntryForID(file)), offset};
}

void IncludeFollower::on_include(clang::SourceLocation hash, const clang::Token& keyword,
                                 llvm::StringRef spelling, bool is_angled,
                                 clang::CharSourceRange spelling_range, clang::OptionalFileEntryRef file,
                                 clang::SrcMgr::CharacteristicKind kind) {
  if (!file) return;
  const Place directive = place_of(keyword.getLocation());
  if (!files_.contains(*file)) {
    const bool is_copied =
        directive && !clang::SrcMgr::isSystem(kind) && !plugin::is_nexus_header(file->getName());
    files_[*file] = is_copied ? add_copy(*file) : nullptr;
  }
  const clang::OptionalFileEntryRef includer = sources_.getFileEntryRefForID(sources_.getFileID(hash));
  if (!directive || !includer) return;

  const fs::path original = path_of(*file);
  fs::path target = original;
  if (files_.lookup(*file) != nullptr) {
    target = copies_.path_of_copy(original).lexically_relative(
        copies_.path_of_copy(path_of(*includer)).parent_path());
  } else if (is_angled || real_path(path_of(*includer).parent_path() / spelling.str()) != original) {
    return;  // the search path finds it for the copy too
  }

  // From the keyword on, since it may be include_next. The name may come from a macro.
  const clang::SourceLocation last =
      spelling_range.getBegin().isMacroID()
          ? preprocessor_.getLocForEndOfToken(sources_.getExpansionRange(spelling_range.getBegin()).getEnd())
          : spelling_range.getEnd();
  const size_t length = place_of(sources_.getExpansionLoc(last)).offset - directive.offset;
  if (target.native().find_first_of("\"\n") != std::string::npos) {
    plugin::report_error(
        preprocessor_.getDiagnostics(), hash,
        "an #include cannot name '" + target.native() + "', which has a quote or a line break");
  } else if (!directive.copy->replace(directive.offset, length, "include \"" + target.native() + '"')) {
    plugin::report_error(preprocessor_.getDiagnostics(), hash,
                         "this #include finds different files at different times, so one copy cannot serve "
                         "them all; rewrite each source into a folder of its own, or use --compile");
  }
}

void IncludeFollower::SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) {
  static const llvm::Regex attribute("NEXUS_(PROFILE|TRACE)\\(|nexus(::|_)(profile|trace)");
  const Place start = place_of(range.getBegin());
  if (!start) return;
  const llvm::StringRef text = start.copy->text();
  if ((text.contains("__clang__") || text.contains("__GNUC__")) &&
      attribute.match(text.slice(start.offset, place_of(range.getEnd()).offset))) {
    plugin::report_warning(
        preprocessor_.getDiagnostics(), range.getBegin(),
        "nexus-rewrite reads this file as Clang, so it does not see the attributes in this "
        "branch; if GCC takes it, use NEXUS_PROFILE_SCOPE or NEXUS_TRACE_SCOPE there");
  }
}

}  // namespace nexus::rewrite
