cmake_minimum_required(VERSION 3.21)
project(Nexus VERSION 0.2.0 DESCRIPTION "A C++ profiler that is one attribute" LANGUAGES C CXX)

option(NEXUS_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(NEXUS_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the layout of an install prefix, so the parts find each other the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra $<$<BOOL:${NEXUS_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # It reports overlaps inside std::string's own operator+.
endif()

include(plugin/find_clang.cmake)
add_subdirectory(include)
add_subdirectory(runtime)
add_subdirectory(plugin)

if(NEXUS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
