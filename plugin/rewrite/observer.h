// What Clang's preprocessor did with one source that the text alone does not tell.
#pragma once

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compat.h"

namespace nexus::rewrite {

struct Observed {
  // A file and an offset in it. What a macro does is placed where the macro is used.
  using Position = std::pair<const clang::FileEntry*, size_t>;
  struct Inclusion {
    const clang::FileEntry* includer;  // null for -include
    clang::FileEntryRef file;
    bool is_first;
  };

  std::vector<Inclusion> inclusions;
  std::map<const clang::FileEntry*, bool> is_system;
  // The names that each #include asked for, and whether in angle brackets. The key is its keyword's.
  std::map<Position, std::set<std::pair<std::string, bool>>> included_names;
  std::map<const clang::FileEntry*, std::set<std::string>> tested_by_macro;
  std::set<const clang::FileEntry*> tests_next_by_macro;
  std::set<const clang::FileEntry*> uses_timestamp;
  bool uses_base_file = false;
  std::multimap<Position, std::string> pragmas;  // the start of the text after "#pragma"
};

class Observer : public plugin::compat::IncludeCallbacks {
 public:
  Observer(clang::Preprocessor& preprocessor, Observed& observed)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), observed_(observed) {}

  void on_include(clang::SourceLocation hash, const clang::Token& keyword, llvm::StringRef spelling,
                  bool is_angled, clang::CharSourceRange spelling_range, clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind kind) override;
  void HasInclude(clang::SourceLocation location, llvm::StringRef name, bool is_angled,
                  clang::OptionalFileEntryRef file, clang::SrcMgr::CharacteristicKind kind) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange range, const clang::MacroArgs* arguments) override;
  void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind introducer) override;
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation endif) override;

 private:
  clang::Preprocessor& preprocessor_;
  clang::SourceManager& sources_;
  Observed& observed_;
};

Observed::Position position_of(const clang::SourceManager& sources, clang::SourceLocation location);

// Whether the text may have branches for one compiler only.
bool tells_compilers_apart(llvm::StringRef text);

}  // namespace nexus::rewrite
