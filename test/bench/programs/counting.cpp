// Without arguments, it takes turns at seven workloads. With `CHANGE before` or `CHANGE after`, it runs one side of a
// change of input or code, and with `changes` it lists those.
#include <algorithm>
#include <random>
#include <unordered_map>
#include <vector>

#include "engines.h"
#include "turns.h"
#include "workloads.h"

namespace {

using Change = std::function<size_t(bool is_after)>;

// The text between the two parts is the change.
Change edit(size_t (*run)(const std::string&), const std::string& start, const char* before,
            const char* after, const std::string& end) {
  return [=](bool is_after) { return run(start + (is_after ? after : before) + end); };
}

std::vector<unsigned> numbers(size_t count) {
  std::vector<unsigned> all(count);
  std::ranges::generate(all, std::minstd_rand(1));
  return all;
}

size_t sort_numbers(bool is_stable) {
  std::vector<unsigned> all = numbers(100'000);
  is_stable ? std::stable_sort(all.begin(), all.end()) : std::sort(all.begin(), all.end());
  return all.front();
}

template <class Map>
size_t count_numbers() {
  Map uses;
  for (const unsigned number : numbers(200'000)) ++uses[number % 5000];
  return uses.size();
}

std::map<std::string, Change> changes() {
  const std::string orders =
      "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, note TEXT);"
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"
      "INSERT INTO orders SELECT i, i * 7919 % 1009, printf('order %d', i * 31 % 997) FROM n;";
  return {
      {"Lua: a local becomes a global", edit(run_lua, "", "local sum = 0", "sum = 0",
                                             " for i = 1, 200000 do sum = sum + i % 7 end return sum")},
      {"Lua: a sort gets a comparator",
       edit(run_lua, "local t = {} for i = 1, 8000 do t[i] = i * 7919 % 10007 end table.sort(t", "",
            ", function(a, b) return a < b end", ") return t[1]")},
      {"Lua: a method moves to a base class",
       edit(run_lua, "local class = {one = function() return 1 end} ", "",
            "class = setmetatable({}, {__index = class})",
            " local object, sum = setmetatable({}, {__index = class}), 0"
            " for i = 1, 100000 do sum = sum + object:one() end return sum")},
      {"Lua: a call gets a pcall", edit(run_lua, "local function f(i) return i end for i = 1, 100000 do ",
                                        "f(i)", "pcall(f, i)", " end return 0")},
      {"SQLite: an index is added", edit(run_sql, orders, "", "CREATE INDEX by_note ON orders(note);", "")},
      {"SQLite: a query gets ORDER BY",
       edit(run_sql, orders + "SELECT * FROM orders", "", " ORDER BY note", ";")},
      {"SQLite: a join loses its key",
       edit(run_sql, orders + "SELECT count(*) FROM orders a JOIN orders b ON a.customer = b.", "id",
            "customer", ";")},
      {"SQLite: equality becomes LIKE",
       edit(run_sql, orders + "SELECT count(*) FROM orders a, orders b WHERE a.id <= 10 AND +b.note ",
            "= +a.note", "LIKE '%' || a.note", ";")},
      {"C++: sort becomes stable_sort", sort_numbers},
      {"C++: unordered_map becomes map", [](bool is_after) {
         return is_after ? count_numbers<std::map<unsigned, int>>()
                         : count_numbers<std::unordered_map<unsigned, int>>();
       }}};
}

}  // namespace

int main(int count, char** arguments) {
  if (count == 3) {
    std::cout << changes().at(arguments[1])(std::string(arguments[2]) == "after") << '\n';
  } else if (count == 2) {
    for (const auto& [name, change] : changes()) std::cout << name << '\n';
  } else {
    take_turns({{"Lua", workload::lua},
                {"SQLite", workload::sqlite},
                {"regex", workload::regex},
                {"JSON", workload::json},
                {"sort", workload::sort},
                {"map", workload::map},
                {"zlib", workload::zlib}});
  }
}
