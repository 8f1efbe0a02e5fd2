// Work for Lua and SQLite. Each takes a few milliseconds, and returns something that depends on its work.
#pragma once

#include <cstddef>
#include <string>

size_t run_lua(const std::string& script);
size_t run_sql(const std::string& statements);

namespace workload {

size_t lua();
size_t sqlite();

}  // namespace workload
