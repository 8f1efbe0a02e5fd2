// Parses the two files in which /proc describes a process or a thread: `status` and `stat`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace nexus::collector {

// The `status` of a process, or an empty text if it is gone. `process` is an id in /proc, or "self".
std::string read_proc_status(const std::string& process);

// The text after "KEY:" and its tab, up to the end of that line. It is empty if `status` has no such line.
std::string_view status_value(std::string_view status, std::string_view key);
// The last number on that line, or 0. For NSpid it is the id that the process itself sees.
uint64_t status_number(std::string_view status, std::string_view key, int base = 10);

// The fields of `stat`, by their numbers in proc(5). Times are in clock ticks.
enum class StatField : uint8_t { Parent = 4, UserTime = 14, SystemTime = 15, StartTime = 22, Cpu = 39 };
// Returns 0 if the text ends before the field.
uint64_t stat_number(std::string_view stat, StatField field);
uint64_t read_stat_number(uint32_t proc_pid, StatField field);

}  // namespace nexus::collector
