find_package(Python3 REQUIRED COMPONENTS Interpreter)

# nexus_add_test(NAME TOOLS COMMAND...) is skipped where one of the list TOOLS is missing; tools.py has their names.
function(nexus_add_test name tools)
  add_test(NAME ${name} COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/test/tools.py ${NEXUS_LLVM_ROOT} ${tools} --
                                ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
# Two long tests run side by side, the costliest first. Those that build Nexus again do so at idle priority, so they use
# the cores only while lit's tests sleep or another build links. The lit suites share their folders, and take turns.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR half_of_the_cores "(${cores} + 1) / 2")
set(sanitizer_tools compiler-rt lld)
set(asan_options ${CMAKE_CURRENT_SOURCE_DIR}/sanitized/asan_options.cpp)

add_subdirectory(fuzz)
# The sanitized build, which sanitized/ starts, holds only the product and the fuzzers.
if(NEXUS_SANITIZED)
  target_sources(nexus PRIVATE ${asan_options})
  return()
endif()

add_subdirectory(trace_check)
add_subdirectory(unit)
add_subdirectory(lit)
add_subdirectory(package)
add_subdirectory(sanitized)
