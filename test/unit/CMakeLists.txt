find_package(GTest REQUIRED)

# One test program per folder, made of all its sources.
function(nexus_unit_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_test ${sources})
  target_include_directories(${folder}_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
  target_link_libraries(${folder}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  set_target_properties(${folder}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  # Most of a file's time, for the compiler and for clang-tidy, goes into GoogleTest's headers.
  set_target_properties(${folder}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # Optimising GoogleTest's macros takes far longer than running them.
  target_compile_options(${folder}_test PRIVATE -O0)
  add_test(NAME unit.${folder} COMMAND ${folder}_test)
endfunction()

nexus_unit_test(accounting nexus_accounting)
# The simulation is what takes the time here.
set_source_files_properties(accounting/simulated_thread.cpp PROPERTIES COMPILE_OPTIONS -O1)
nexus_unit_test(collector nexus_collector)
target_sources(collector_test PRIVATE accounting/simulated_thread.cpp)
nexus_unit_test(options nexus_options)
nexus_unit_test(probe)
target_sources(probe_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime/probe/sites/pretty_name.cpp)
nexus_unit_test(profile nexus_timeline nexus_profile)
nexus_unit_test(report nexus_report)
nexus_unit_test(timeline nexus_timeline trace_replay)
nexus_unit_test(trace nexus_collector)
nexus_unit_test(wire)
