#include "rewrite/search_path.h"

#include <clang/Lex/HeaderSearch.h>

namespace nexus::rewrite {

std::optional<FoundFile> SearchPath::open(std::string path) const {
  const clang::OptionalFileEntryRef entry = preprocessor_.getFileManager().getOptionalFileRef(path);
  if (!entry) return std::nullopt;
  return FoundFile{*entry, std::move(path), std::nullopt};
}

std::optional<FoundFile> SearchPath::find_beside(const FoundFile& from, llvm::StringRef name) const {
  if (name.starts_with("/")) return open(name.str());
  const std::string folder = from.name.substr(0, from.name.rfind('/') + 1);
  return open((folder.empty() && spells_as_clang_ ? "./" : folder) + name.str());
}

std::optional<FoundFile> SearchPath::find(const FoundFile& from, const Lookup& lookup) const {
  if (lookup.name.empty()) return std::nullopt;
  const bool looks_beside = lookup.name.starts_with('/') || (!lookup.is_angled && !lookup.is_next());
  if (std::optional<FoundFile> found = looks_beside ? find_beside(from, lookup.name) : std::nullopt)
    return found;
  // Data has a search path of its own, which is the same for a copy.
  if (lookup.kind == Lookup::Kind::Data) return std::nullopt;

  const clang::HeaderSearch& search = preprocessor_.getHeaderSearchInfo();
  size_t index = 0;
  if (lookup.is_next() && from.folder) {
    index = *from.folder + 1;
  } else if (lookup.is_angled) {
    index = static_cast<size_t>(std::distance(search.search_dir_begin(), search.angled_dir_begin()));
  }
  for (; index < search.search_dir_size(); ++index) {
    const clang::DirectoryLookup& folder = *search.search_dir_nth(index);
    if (std::optional<FoundFile> found = open(folder.getName().rtrim('/').str() + "/" + lookup.name)) {
      found->folder = index;
      found->is_system = folder.isSystemHeaderDirectory();
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace nexus::rewrite
