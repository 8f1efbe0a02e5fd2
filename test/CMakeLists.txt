add_subdirectory(trace_check)
add_subdirectory(unit)
add_subdirectory(lit)
