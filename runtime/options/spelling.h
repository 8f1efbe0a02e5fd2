#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/text.h"

namespace nexus::options {

// The candidate that the fewest edits turn `word` into. `candidates` is not empty.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

// Of the function names that it is offered, keeps the one that a glob was most likely meant for. Users leave out
// namespaces, so what counts is how many edits make the glob match a part of the name.
class NearestName {
 public:
  explicit NearestName(std::string_view glob) : glob_(glob) {}

  // Returns whether `name` is the nearest so far. It is not copied.
  bool offer(std::string_view name);
  // Empty before the first offer.
  [[nodiscard]] std::string_view name() const { return name_; }

 private:
  std::string_view glob_;
  std::string_view name_;
  size_t edits_ = SIZE_MAX;
};

// Appends "a, b or c".
void append_list(base::Message& message, std::span<const std::string_view> candidates);

// Appends "; expected a, b or c; did you mean 'b'?".
void append_choices(base::Message& message, std::string_view word,
                    std::span<const std::string_view> candidates);

}  // namespace nexus::options
