#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

namespace nexus::profile {

// Numbers distinct strings from 0, in the order of their first use.
class Interner {
 public:
  Interner() = default;
  // The index points into the strings.
  Interner(const Interner&) = delete;
  Interner& operator=(const Interner&) = delete;

  uint32_t intern(std::string_view text) {
    if (const auto found = index_.find(text); found != index_.end()) return found->second;
    const auto id = static_cast<uint32_t>(strings_.size());
    index_.emplace(strings_.emplace_back(text), id);
    return id;
  }
  [[nodiscard]] bool contains(std::string_view text) const { return index_.contains(text); }
  [[nodiscard]] const std::deque<std::string>& strings() const { return strings_; }

 private:
  std::deque<std::string> strings_;
  absl::flat_hash_map<std::string_view, uint32_t> index_;
};

}  // namespace nexus::profile
