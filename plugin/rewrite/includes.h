// Gives each of the project's files that one source may include a copy. Whatever the preprocessor looks for from a
// copy, it finds what it would from the original, or the copy of that. So copies compile with the originals' flags.
#pragma once

#include <map>
#include <set>

#include "rewrite/copies.h"
#include "rewrite/observer.h"
#include "rewrite/search_path.h"

namespace nexus::rewrite {

// A position in a copy.
struct Place {
  Copy* copy = nullptr;
  size_t offset = 0;
  const Directives* directives = nullptr;  // of its file

  explicit operator bool() const { return copy != nullptr; }
};

class IncludeFollower {
 public:
  // The source must have been read to its end.
  IncludeFollower(clang::Preprocessor& preprocessor, const Observed& observed, Copies& copies);

  // Empty inside a macro, and in a file that the compiler will read in its original form.
  [[nodiscard]] Place place_of(clang::SourceLocation location) const;
  // Why the file that holds `location` has no copy.
  [[nodiscard]] const char* why_not_copied(clang::SourceLocation location) const;

 private:
  struct File {
    FoundFile found;
    fs::path original;
    llvm::StringRef text{};
    Directives directives{};
    std::map<std::string, FoundFile>
        included_by_macro{};                      // what lies beside it, by the name that is asked for
    std::set<const clang::FileEntry*> reaches{};  // the files whose copies its copy can include
    const char* why_not_copied = nullptr;
    Copy* copy = nullptr;
  };
  struct Macro {
    Words words;  // of all its definitions
    int definitions = 0;
    bool may_depend_on_compiler = false;
  };

  void visit(const FoundFile& found, fs::path original);
  void reach(File& from, const FoundFile& header);
  void learn_macros(const Directives& directives, llvm::StringRef text);
  void follow_macro(File& file, Lookup& lookup);
  [[nodiscard]] std::set<std::string> expansion_of(Words words) const;
  [[nodiscard]] std::set<std::string> strings_behind(const Words& words) const;

  [[nodiscard]] const File* copied(const clang::FileEntry* entry) const;
  [[nodiscard]] bool needs_its_place(const File& file) const;
  void settle_what_is_copied();

  [[nodiscard]] std::string path_from(const fs::path& includer, const FoundFile& target) const;
  void redirect(const File& file, const Lookup& lookup);
  void add_stand_ins(const File& file);
  void add_stand_in(const File& file, const std::string& name, const FoundFile& target, std::string text);
  void fail(const File& file, size_t offset, const llvm::Twine& message) const;

  clang::Preprocessor& preprocessor_;
  clang::SourceManager& sources_;
  const Observed& observed_;
  Copies& copies_;
  SearchPath search_;
  std::map<const clang::FileEntry*, File> files_;
  std::map<std::string, Macro> macros_;
};

}  // namespace nexus::rewrite
