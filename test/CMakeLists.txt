add_subdirectory(fuzz)
# The sanitized build, which sanitized/ starts, holds only the product and the fuzzers.
if(NEXUS_SANITIZED)
  return()
endif()

add_subdirectory(trace_check)
add_subdirectory(unit)
add_subdirectory(lit)
add_subdirectory(package)
add_subdirectory(sanitized)
