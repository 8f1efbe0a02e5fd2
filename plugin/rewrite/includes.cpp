#include "rewrite/includes.h"

#include <clang/Lex/HeaderSearch.h>

#include "source/diagnostics.h"
#include "source/selection.h"

namespace nexus::rewrite {
namespace {

constexpr const char* kIncludedByOriginal =
    "it is in a system header or one from -include, or one that those include, which is not copied";
constexpr const char* kNeedsItsPlace =
    "its header, or one that leads to it, has an #include_next that works only in the original";

fs::path absolute_path(const clang::FileManager& files, const std::string& name) {
  llvm::SmallString<256> path(name);
  files.makeAbsolutePath(path);
  return path.c_str();
}

fs::path beside(const fs::path& file, const std::string& name) {
  return (file.parent_path() / name).lexically_normal();
}

}  // namespace

IncludeFollower::IncludeFollower(clang::Preprocessor& preprocessor, const Observed& observed, Copies& copies)
    : preprocessor_(preprocessor),
      sources_(preprocessor.getSourceManager()),
      observed_(observed),
      copies_(copies),
      search_(preprocessor, copies.naming() == Naming::AsClang) {
  const clang::OptionalFileEntryRef source = sources_.getFileEntryRefForID(sources_.getMainFileID());
  if (!source) return;
  learn_macros(Directives::scan(preprocessor.getPredefines(), preprocessor.getLangOpts()), "");
  const std::string name = source->getName().str();
  visit({*source, name, std::nullopt}, path_of_source(absolute_path(sources_.getFileManager(), name)));
  settle_what_is_copied();

  bool uses_base_file = observed.uses_base_file;
  for (auto& [entry, file] : files_) {
    if (file.why_not_copied != nullptr) continue;
    file.copy = &copies.add(file.original, file.found.name, file.text);
    if (observed.uses_timestamp.contains(entry) || file.text.contains("__TIMESTAMP__"))
      file.copy->keep_time();
    uses_base_file |= file.text.contains("__BASE_FILE__");
  }
  files_.at(*source).copy->mark_as_source(uses_base_file);
  for (const auto& [entry, file] : files_) {
    if (file.copy == nullptr) continue;
    for (const Lookup& lookup : file.directives.lookups) redirect(file, lookup);
    add_stand_ins(file);
  }
}

Place IncludeFollower::place_of(clang::SourceLocation location) const {
  if (location.isInvalid() || location.isMacroID()) return {};
  const auto [entry, offset] = position_of(sources_, location);
  const File* file = copied(entry);
  return file != nullptr ? Place{file->copy, offset, &file->directives} : Place{};
}

const char* IncludeFollower::why_not_copied(clang::SourceLocation location) const {
  const auto file = files_.find(position_of(sources_, location).first);
  return file != files_.end() ? file->second.why_not_copied : kIncludedByOriginal;
}

void IncludeFollower::visit(const FoundFile& found, fs::path original) {
  File& file = files_.emplace(found.entry, File{found, std::move(original)}).first->second;
  if (const auto content = sources_.getMemoryBufferForFileOrNone(found.entry))
    file.text = content->getBuffer();
  if (file.text.empty()) return;
  file.directives = Directives::scan(file.text, preprocessor_.getLangOpts());
  learn_macros(file.directives, file.text);
  for (Lookup& lookup : file.directives.lookups) {
    if (lookup.kind == Lookup::Kind::Data && !lookup.macros.empty() && lookup.macros.front() == "__FILE__")
      lookup.name = found.name;
    if (lookup.kind != Lookup::Kind::Include) continue;
    if (lookup.name.empty()) follow_macro(file, lookup);
    if (const std::optional<FoundFile> header = search_.find(found, lookup)) reach(file, *header);
  }
}

void IncludeFollower::reach(File& from, const FoundFile& header) {
  const auto seen = observed_.is_system.find(header.entry);
  const bool is_system = seen != observed_.is_system.end() ? seen->second : header.is_system;
  if (!files_.contains(header.entry) && !is_system && !plugin::is_nexus_header(header.name))
    visit(header, real_path(absolute_path(sources_.getFileManager(), header.name)));
  from.reaches.insert(header.entry);
}

void IncludeFollower::learn_macros(const Directives& directives, llvm::StringRef text) {
  const bool may_differ = tells_compilers_apart(text);
  for (const auto& [name, words] : directives.definitions) {
    Macro& macro = macros_[name];
    llvm::append_range(macro.words, words);
    macro.may_depend_on_compiler |= ++macro.definitions > 1 && may_differ;
  }
}

// A macro stays if it leads to the right copy by itself, or may name another file at another time.
void IncludeFollower::follow_macro(File& file, Lookup& lookup) {
  std::set<std::string> names = strings_behind(lookup.macros);
  const auto seen = observed_.included_names.find({file.found.entry, lookup.start});
  if (seen != observed_.included_names.end()) {
    const auto& [name, is_angled] = *seen->second.begin();
    const bool is_settled =
        seen->second.size() == 1 && llvm::none_of(expansion_of(lookup.macros), [&](const std::string& word) {
          const auto macro = macros_.find(word);
          return macro != macros_.end() && macro->second.may_depend_on_compiler;
        });
    const bool lies_beside = !is_angled && !lookup.is_next() && search_.find_beside(file.found, name) &&
                             copies_.keeps_way(file.original, name);
    if (is_settled && !lies_beside) {
      lookup.name = name;
      lookup.is_angled = is_angled;
      return;
    }
    if (is_settled) names.clear();
    for (const auto& [other, is_other_angled] : seen->second) {
      if (!is_other_angled) names.insert(other);
    }
  }
  for (const std::string& name : names) {
    const std::optional<FoundFile> header = search_.find_beside(file.found, name);
    if (!header || name.starts_with('/')) continue;
    file.included_by_macro.emplace(name, *header);
    reach(file, *header);
  }
}

// All words that any definitions can make of `words`.
std::set<std::string> IncludeFollower::expansion_of(Words words) const {
  std::set<std::string> all;
  while (!words.empty()) {
    const auto [word, is_new] = all.insert(std::move(words.back()));
    words.pop_back();
    if (const auto macro = macros_.find(*word); is_new && macro != macros_.end())
      llvm::append_range(words, macro->second.words);
  }
  return all;
}

std::set<std::string> IncludeFollower::strings_behind(const Words& words) const {
  std::set<std::string> strings;
  for (const std::string& word : expansion_of(words)) {
    if (word.starts_with('"')) strings.insert(word.substr(1, word.size() - 2));
  }
  return strings;
}

const IncludeFollower::File* IncludeFollower::copied(const clang::FileEntry* entry) const {
  const auto file = files_.find(entry);
  return file != files_.end() && file->second.why_not_copied == nullptr ? &file->second : nullptr;
}

// A copy is not on the search path, so it can go on along that only to another copy.
bool IncludeFollower::needs_its_place(const File& file) const {
  if (!file.found.folder) return false;
  return observed_.tests_next_by_macro.contains(file.found.entry) ||
         llvm::any_of(file.directives.lookups, [&](const Lookup& lookup) {
           if (!lookup.is_next()) return false;
           if (lookup.kind == Lookup::Kind::Test) return lookup.name.empty();
           const std::optional<FoundFile> next = search_.find(file.found, lookup);
           return !next || copied(next->entry) == nullptr;
         });
}

// The compiler must meet a header in one form only. Where it cannot be led to the copy, that form is the original.
void IncludeFollower::settle_what_is_copied() {
  const clang::HeaderSearch& headers = preprocessor_.getHeaderSearchInfo();
  const clang::FileEntry* source = sources_.getFileEntryForID(sources_.getMainFileID());
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    const auto keep_original = [&](const clang::FileEntry* entry, const char* reason) {
      if (entry == source || copied(entry) == nullptr) return;
      files_.at(entry).why_not_copied = reason;
      has_changed = true;
    };
    for (const auto& [entry, file] : files_) {
      if (needs_its_place(file)) keep_original(entry, kNeedsItsPlace);
    }
    for (const auto& [from, header, is_first] : observed_.inclusions) {
      const auto includer = files_.find(from);
      const char* reason = includer != files_.end() ? includer->second.why_not_copied : kIncludedByOriginal;
      if (reason == nullptr && !includer->second.reaches.contains(header))
        reason = "its header is included by a macro that may also name another, so it is not copied";
      // An include guard also keeps out the other form of a file, and #pragma once does not.
      const clang::HeaderFileInfo* known = headers.getExistingFileInfo(header);
      if (reason != nullptr && (is_first || (known != nullptr && (known->isPragmaOnce || known->isImport))))
        keep_original(header, reason);
    }
  }
}

std::string IncludeFollower::path_from(const fs::path& includer, const FoundFile& target) const {
  const File* file = copied(target.entry);
  if (file == nullptr) return absolute_path(sources_.getFileManager(), target.name);
  return copies_.path_of_copy(file->original)
      .lexically_relative(copies_.path_of_copy(includer).parent_path());
}

void IncludeFollower::redirect(const File& file, const Lookup& lookup) {
  if (lookup.name.empty()) return;
  const std::optional<FoundFile> target = search_.find(file.found, lookup);
  const bool is_beside = target && !target->folder;
  const bool is_include = lookup.kind == Lookup::Kind::Include;
  size_t start = lookup.start;
  std::string text;
  if (lookup.kind == Lookup::Kind::Test && (is_beside || lookup.is_next())) {
    text = target ? " 1 " : " 0 ";
  } else if (is_beside || (is_include && target && copied(target->entry) != nullptr)) {
    const std::string path = is_include ? path_from(file.original, *target)
                                        : absolute_path(sources_.getFileManager(), target->name).native();
    if (path.find_first_of("\"\n") != std::string::npos)
      return fail(file, start, "a directive cannot name '" + path + "', which has a quote or a line break");
    if (!lookup.is_next()) start = lookup.operand;
    text = (lookup.is_next() ? "include \"" : "\"") + path + '"';
  } else if (!lookup.is_angled && !lookup.is_next() &&
             copies_.may_lie_beside_copy(file.original, lookup.name)) {
    // The original has no such neighbour, so the search must not start beside the copy.
    start = lookup.operand;
    text = (target ? '"' + path_from(file.original, *target) + '"' : '<' + lookup.name + '>') +
           (lookup.kind == Lookup::Kind::Test ? ")" : "");
  } else {
    return;
  }
  const bool was_read = !is_include || observed_.included_names.contains({file.found.entry, lookup.start});
  if (!file.copy->replace(start, lookup.end - start, text, /*is_needed=*/was_read)) {
    fail(file, lookup.start,
         "this directive finds different files at different times, so one copy cannot serve them all; "
         "rewrite each source into a folder of its own, or use --compile");
  }
}

// A name that comes from a macro cannot be edited, so what it may name gets a file beside the copy.
void IncludeFollower::add_stand_ins(const File& file) {
  for (const auto& [name, header] : file.included_by_macro)
    add_stand_in(file, name, header, "#include \"" + path_from(beside(file.original, name), header) + "\"\n");

  Words embedded;
  for (const Lookup& lookup : file.directives.lookups) {
    if (lookup.keyword == "embed" && lookup.name.empty()) llvm::append_range(embedded, lookup.macros);
  }
  const std::set<std::string> data = strings_behind(embedded);
  std::set<std::string> names = strings_behind(file.directives.tested);
  names.insert(data.begin(), data.end());
  if (const auto seen = observed_.tested_by_macro.find(file.found.entry);
      seen != observed_.tested_by_macro.end())
    names.insert(seen->second.begin(), seen->second.end());
  for (const std::string& name : names) {
    const std::optional<FoundFile> target = search_.find_beside(file.found, name);
    if (!target || name.starts_with('/')) continue;
    if (data.contains(name) && copied(target->entry) != nullptr)
      fail(file, 0, "a macro names '" + name + "' for #embed, and would find its copy; write out the name");
    if (const auto content = sources_.getFileManager().getBufferForFile(target->entry))
      add_stand_in(file, name, *target, (*content)->getBuffer().str());
  }
}

void IncludeFollower::add_stand_in(const File& file, const std::string& name, const FoundFile& target,
                                   std::string text) {
  if (!copies_.keeps_way(file.original, name))
    return fail(file, 0,
                "a macro names '" + name + "', whose way leads out of the copies; choose a --root above it");
  copies_.add_stand_in(beside(file.original, name), target.name, std::move(text));
}

void IncludeFollower::fail(const File& file, size_t offset, const llvm::Twine& message) const {
  const clang::FileID id = sources_.getOrCreateFileID(file.found.entry, clang::SrcMgr::C_User);
  plugin::report_error(preprocessor_.getDiagnostics(),
                       sources_.getComposedLoc(id, static_cast<unsigned>(offset)), message);
}

}  // namespace nexus::rewrite
