// NEXUS_OPTIONS: key[@PATTERN][=value] items, parted by spaces or commas.
// A pattern or value may be quoted; inside the quotes, a doubled quote stands for one.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "options/settings.h"

namespace nexus::options {

class Environment {
 public:
  using Warn = void (*)(std::string_view line);

  // Copies `text`, keeps its valid items, and calls `warn` once for each other one.
  void read(std::string_view text, Warn warn);

  // Applies, in their order, the items without a pattern and those whose pattern matches `function`.
  void apply(Settings& settings, std::optional<std::string_view> function = std::nullopt) const;

  struct Item {
    std::string_view key;
    std::string_view pattern;
    std::string_view value;
    mutable bool was_applied = false;  // to a function
  };
  [[nodiscard]] std::span<const Item> items() const { return {items_, count_}; }

 private:
  bool scan(std::string_view& text, Item& item, base::Message& error);
  std::string_view scan_word(std::string_view& text, std::string_view stops, base::Message& error);

  base::Text<size_t{32} * 1024> unquoted_;
  Item items_[512];
  size_t count_ = 0;
};

}  // namespace nexus::options
