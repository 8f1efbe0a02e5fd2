// Work for a compiler: deep template instantiation, and then optimisation.
#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

std::vector<std::string> sorted_keys(const std::map<std::string, std::vector<int>>& table) {
  std::map<std::string, std::vector<int>> copy = table;
  std::vector<std::string> keys;
  for (auto& [key, values] : copy) {
    std::stable_sort(values.begin(), values.end());
    keys.push_back(key + std::to_string(values.front()));
  }
  std::sort(keys.begin(), keys.end());
  return keys;
}

std::unordered_map<std::string, std::map<long, double>> sorted_copy(
    std::unordered_map<std::string, std::map<long, double>> table, std::vector<std::pair<long, double>>& rows) {
  std::stable_sort(rows.begin(), rows.end());
  table["rows"].insert(rows.begin(), rows.end());
  return table;
}
