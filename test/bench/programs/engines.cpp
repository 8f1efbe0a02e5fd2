#include "engines.h"

#include <cstdio>
#include <cstdlib>

// The sources come at the benchmark's run, so the few functions that are used are declared here.
extern "C" {
void* luaL_newstate();                                 // NOLINT(readability-identifier-naming)
void luaL_openlibs(void* state);                       // NOLINT(readability-identifier-naming)
int luaL_loadstring(void* state, const char* script);  // NOLINT(readability-identifier-naming)
int lua_pcallk(void* state, int arguments, int results, int handler, long context, void* continuation);
long long lua_tointegerx(void* state, int index, int* is_number);
const char* lua_tolstring(void* state, int index, size_t* size);
void lua_close(void* state);
int sqlite3_open(const char* name, void** database);
int sqlite3_exec(void* database, const char* statements, int (*row)(void*, int, char**, char**),
                 void* argument, char** error);
int sqlite3_close(void* database);
}

namespace {

[[noreturn]] void fail(const char* why) {
  std::fprintf(stderr, "%s\n", why);
  std::exit(1);
}

}  // namespace

size_t run_lua(const std::string& script) {
  void* state = luaL_newstate();
  luaL_openlibs(state);
  if (luaL_loadstring(state, script.c_str()) != 0 || lua_pcallk(state, 0, 1, 0, 0, nullptr) != 0)
    fail(lua_tolstring(state, -1, nullptr));
  const auto result = static_cast<size_t>(lua_tointegerx(state, -1, nullptr));
  lua_close(state);
  return result;
}

size_t run_sql(const std::string& statements) {
  void* database = nullptr;
  sqlite3_open(":memory:", &database);
  size_t rows = 0;
  char* error = nullptr;
  const auto count_row = [](void* count, int /*columns*/, char** /*values*/, char** /*names*/) {
    ++*static_cast<size_t*>(count);
    return 0;
  };
  if (sqlite3_exec(database, statements.c_str(), count_row, &rows, &error) != 0) fail(error);
  sqlite3_close(database);
  return rows;
}

namespace workload {

size_t lua() {
  return run_lua(R"(
    local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
    local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
    local composite, primes = {}, 0
    for i = 2, 60000 do
      if not composite[i] then
        primes = primes + 1
        for multiple = i * i, 60000, i do composite[multiple] = true end
      end
    end
    local words = {}
    for i = 1, 3000 do words[i] = ("w%d"):format(i * 7919 % 3001) end
    table.sort(words, function(a, b) return a < b end)
    local text, found = table.concat(words, " "):gsub("%d+", string.reverse)
    return fib(22) + #tree(12) + primes + found + #text)");
}

size_t sqlite() {
  return run_sql(R"(
    CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, note TEXT);
    CREATE INDEX by_customer ON orders(customer);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
      INSERT INTO orders SELECT i, i * 7919 % 1009, printf('order %d', i * 31 % 997) FROM n;
    SELECT note, count(*), sum(customer) FROM orders GROUP BY note ORDER BY 3;
    SELECT count(*) FROM orders a JOIN orders b USING (customer) WHERE a.note LIKE '%7%' AND b.id > a.id;
    UPDATE orders SET customer = customer + 1 WHERE id % 3 = 0;
    DELETE FROM orders WHERE customer % 5 = 0;)");
}

}  // namespace workload
