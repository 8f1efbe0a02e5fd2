# The probe runs in the user's process, so it uses libc alone: no exceptions, no C++ library, no allocator.
# It is always optimised, which also keeps the library's out-of-line helpers away, and never sanitized.
set(probe_flags -O2 -g -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector -fno-sanitize=all
                -fno-omit-frame-pointer -momit-leaf-frame-pointer -fasynchronous-unwind-tables -U_FORTIFY_SOURCE
                -U_GLIBCXX_ASSERTIONS -fno-plt)

function(nexus_probe_part name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE nexus_headers)
  target_compile_options(${name} PRIVATE ${probe_flags})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                           VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# What the sampling handler runs. A test holds its undefined symbols to a list.
nexus_probe_part(
  nexus_signal_safe
  signal_safe/capture.cpp signal_safe/handler.cpp signal_safe/messages.cpp signal_safe/process.cpp
  signal_safe/sample_record.cpp signal_safe/scopes.cpp signal_safe/thread.cpp signal_safe/timers.cpp)
# Sanitizers intercept memcpy and memset, so loops must stay loops.
target_compile_options(nexus_signal_safe PRIVATE -fno-builtin)

nexus_probe_part(
  nexus_probe
  clock.cpp control.cpp file_name.cpp find_collector.cpp lifecycle.cpp pretty_name.cpp profile_calls.cpp
  profile_fast_path.cpp registry.cpp sampling.cpp session.cpp spawn.cpp startup.cpp trace_calls.cpp
  trace_fast_path.cpp trace_lines.cpp trace_ring.cpp watch.cpp watcher.cpp)
set_source_files_properties(find_collector.cpp PROPERTIES COMPILE_DEFINITIONS
                                                          "NEXUS_BUILT_PREFIX=\"${PROJECT_BINARY_DIR}\"")

set(objects $<TARGET_OBJECTS:nexus_signal_safe> $<TARGET_OBJECTS:nexus_probe> $<TARGET_OBJECTS:nexus_options_objects>)
add_library(nexus_rt SHARED ${objects})
add_library(nexus_rt_static STATIC ${objects})
# nodelete: signals may still arrive after the last library that uses the runtime is closed.
target_link_options(nexus_rt PRIVATE -fno-sanitize=all
                    "LINKER:-z,now,-z,nodelete,--as-needed,--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(nexus_rt PROPERTIES LINKER_LANGUAGE C LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(nexus_rt_static PROPERTIES OUTPUT_NAME nexus_rt ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(nexus_rt INTERFACE nexus_headers)
target_link_libraries(nexus_rt_static INTERFACE nexus_headers)
