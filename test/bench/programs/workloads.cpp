#include "workloads.h"

#include <zlib.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <regex>
#include <string>
#include <vector>

namespace {

const std::vector<std::string>& addresses() {
  static const std::vector<std::string> all = [] {
    std::minstd_rand random(1);
    std::vector<std::string> made(20'000);
    for (std::string& one : made)
      one = "user" + std::to_string(random()) + "@host" + std::to_string(random() % 97) + ".example";
    return made;
  }();
  return all;
}

const std::string& document() {
  static const std::string text = [] {
    nlohmann::json records;
    for (size_t i = 0; i < 3'000; ++i) {
      records.push_back({{"id", i}, {"address", addresses()[i]}, {"scores", {i % 7, 0.25, i % 2 == 0}}});
    }
    return records.dump();
  }();
  return text;
}

}  // namespace

namespace workload {

size_t regex() {
  const std::regex address(R"((\w+)@(host[1-4]\d)\.example)");
  return static_cast<size_t>(std::ranges::count_if(
      addresses(), [&](const std::string& one) { return std::regex_match(one, address); }));
}

size_t json() { return nlohmann::json::parse(document()).dump().size(); }

size_t sort() {
  std::vector<std::string> sorted = addresses();
  std::ranges::sort(sorted);
  return sorted.front().size();
}

size_t map() {
  std::map<std::string, size_t> uses;
  size_t total = 0;
  for (const std::string& one : addresses()) {
    total += ++uses[one];
    // A larger map would measure where in the heap its nodes happen to lie.
    if (uses.size() == 500) uses.clear();
  }
  return total;
}

size_t zlib() {
  uLongf size = compressBound(document().size());
  std::vector<Bytef> packed(size);
  compress(packed.data(), &size, reinterpret_cast<const Bytef*>(document().data()), document().size());
  return size;
}

}  // namespace workload
