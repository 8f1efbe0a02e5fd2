// The copies to write: which files, where to, and with which edits. Several sources may ask for the same edit.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "rewrite/files.h"

namespace nexus::rewrite {

// What a copy calls its original in __FILE__, diagnostics and debug information.
enum class Naming : uint8_t {
  Absolute,  // for copies that may be compiled from any folder
  AsGcc,
  AsClang,
};

class Copy {
 public:
  Copy(std::string name, std::string original) : name_(std::move(name)), text_(std::move(original)) {}

  // Overwrites with spaces, keeping the line breaks.
  void blank(size_t offset, size_t length);
  // Returns false if there is a different edit at `offset`. One that is not needed gives way instead. `replacement`
  // has no line break, and those of the replaced text are kept.
  [[nodiscard]] bool replace(size_t offset, size_t length, const std::string& replacement,
                             bool is_needed = true);
  // The text that the first source to ask has given for `offset`.
  const std::string& settle(size_t offset, const std::string& text) {
    return settled_.try_emplace(offset, text).first->second;
  }
  // The label= and size= that some source could not read in the function at `offset`.
  std::set<std::string>& unreadable_at(size_t offset) { return unreadable_[offset]; }
  void withdraw(size_t offset) { edits_.erase(offset); }
  void mark_as_source(bool uses_base_file);
  // Gives the copy the time of its original, for __TIMESTAMP__.
  void keep_time() { keeps_time_ = true; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] llvm::StringRef text() const { return text_; }
  [[nodiscard]] bool keeps_time() const { return keeps_time_; }
  // Its lines have the numbers and the file name of the original.
  [[nodiscard]] std::string render() const;

 private:
  struct Edit {
    size_t length;
    std::string text;
    bool is_needed;
  };

  std::string name_;
  std::string text_;
  std::map<size_t, Edit> edits_;
  std::map<size_t, std::string> settled_;
  std::map<size_t, std::set<std::string>> unreadable_;
  bool is_source_ = false;
  bool uses_base_file_ = false;
  bool keeps_time_ = false;
};

// Headers are known by their real paths, and sources by path_of_source.
class Copies {
 public:
  // Files under `root` keep their relative paths in `folder`; others go to `folder`/_outside.
  Copies(fs::path root, fs::path folder, Naming naming)
      : root_(std::move(root)), folder_(std::move(folder)), naming_(naming) {}

  // `name` is the path by which the compiler reaches the original.
  Copy& add(const fs::path& original, const std::string& name, llvm::StringRef text);
  // A file with just this text, unless `original` gets a copy.
  void add_stand_in(const fs::path& original, const std::string& name, std::string text);

  [[nodiscard]] Naming naming() const { return naming_; }
  [[nodiscard]] fs::path path_of_copy(const fs::path& original) const;
  // The name of the original, or empty if that has neither a copy nor a stand-in.
  [[nodiscard]] std::string name_of(const fs::path& original) const;
  // Whether the relative path `way` leads from the copy of `original` to the copy of what it leads to from there.
  [[nodiscard]] bool keeps_way(const fs::path& original, const std::string& way) const;
  // Also true for what an earlier run has left.
  [[nodiscard]] bool may_lie_beside_copy(const fs::path& original, const std::string& name) const;

  // Leaves a copy alone if it has not changed. Writes nothing if a copy would take the place of an original.
  [[nodiscard]] llvm::Error write() const;

 private:
  struct StandIn {
    std::string name;
    std::string text;
  };

  [[nodiscard]] llvm::Error check_that_originals_stay() const;

  fs::path root_;
  fs::path folder_;
  Naming naming_;
  std::map<fs::path, Copy> copies_;
  std::map<fs::path, StandIn> stand_ins_;
};

}  // namespace nexus::rewrite
