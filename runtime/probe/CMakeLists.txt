# The probe runs in the user's process, so it uses libc alone: no exceptions, no C++ library, no allocator.
# It is always optimised, which also keeps the library's out-of-line helpers away, and never sanitized.
# A second copy of the runtime writes a jump of up to 16 bytes over each of its exported functions.
# Valgrind 3.19 cannot read Clang's DWARF 5, and then refuses to run the program.
set(probe_flags -O2 -gdwarf-4 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector -fno-sanitize=all
                -fno-omit-frame-pointer -momit-leaf-frame-pointer -fasynchronous-unwind-tables -U_FORTIFY_SOURCE
                -U_GLIBCXX_ASSERTIONS -fno-plt -falign-functions=16)

function(nexus_probe_part name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE nexus_headers)
  target_compile_options(${name} PRIVATE ${probe_flags})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                           VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# What the sampling handler runs. A test holds its undefined symbols to a list.
nexus_probe_part(
  nexus_signal_safe
  core/messages.cpp core/process.cpp core/shared_memory.cpp core/thread.cpp
  scopes/call_labels.cpp scopes/callers.cpp scopes/durations.cpp scopes/scopes.cpp scopes/value_tallies.cpp
  scopes/work_sums.cpp
  unwind/capture.cpp unwind/record_builder.cpp unwind/stack_copy.cpp
  cpu/actions.cpp cpu/handler.cpp cpu/held_locks.cpp cpu/readings.cpp cpu/signal_stack.cpp cpu/timers.cpp)
# Sanitizers intercept memcpy and memset, so loops must stay loops.
target_compile_options(nexus_signal_safe PRIVATE -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset
                                                 $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)

nexus_probe_part(
  nexus_probe
  modules/detour.cpp modules/module.cpp modules/namespaces.cpp
  core/clock.cpp core/file_name.cpp core/lock.cpp core/pool.cpp core/readiness.cpp core/startup.cpp
  launch/join.cpp launch/session.cpp launch/spawn.cpp
  sites/pretty_name.cpp sites/sites.cpp sites/waking.cpp
  cpu/install_handler.cpp
  heap/allocations.cpp heap/allocator_names.cpp heap/events.cpp heap/general_hooks.cpp heap/heap.cpp heap/hooks.cpp
  heap/module_hooks.cpp heap/rates.cpp
  calls/control.cpp calls/profile_calls.cpp calls/profile_fast_path.cpp calls/sampling.cpp calls/scope_edits.cpp
  calls/inherited_labels.cpp calls/label_keys.cpp calls/labels.cpp calls/work.cpp
  coroutines/await_tree.cpp coroutines/events.cpp coroutines/released_code.cpp coroutines/stretches.cpp
  coroutines/waits.cpp
  trace/trace_calls.cpp trace/trace_fast_path.cpp trace/trace_labels.cpp trace/trace_lines.cpp trace/trace_ring.cpp
  hooks/libc_hooks.cpp hooks/locked_memory.cpp hooks/redirect.cpp hooks/seccomp.cpp hooks/wait_hooks.cpp
  hooks/libcxx_waits.cpp hooks/wake_hooks.cpp
  lifecycle/copies.cpp lifecycle/fork.cpp lifecycle/lifecycle.cpp lifecycle/listen.cpp lifecycle/unmatched_globs.cpp
  lifecycle/whole_program.cpp)
nexus_probe_part(nexus_static_hook hooks/static_hook.cpp)
nexus_probe_part(nexus_tls_end core/tls_end.cpp)

# On their own, these cannot have their slow paths inlined into them.
set_source_files_properties(calls/profile_fast_path.cpp trace/trace_fast_path.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# NAME and NAME_static in `folder`, which fall back on the collector in `prefix`.
function(nexus_runtime_libraries name prefix folder)
  nexus_probe_part(${name}_finder launch/find_collector.cpp)
  target_compile_definitions(${name}_finder PRIVATE "NEXUS_BUILT_PREFIX=\"${prefix}\"")
  set(objects $<TARGET_OBJECTS:nexus_signal_safe> $<TARGET_OBJECTS:nexus_probe> $<TARGET_OBJECTS:${name}_finder>
              $<TARGET_OBJECTS:nexus_options_objects>)
  add_library(${name} SHARED ${objects} $<TARGET_OBJECTS:nexus_tls_end>)
  add_library(${name}_static STATIC ${objects} $<TARGET_OBJECTS:nexus_static_hook>)
  target_link_options(${name} PRIVATE -fno-sanitize=all
                      "LINKER:-z,now,--as-needed,--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${name} ${name}_static PROPERTIES OUTPUT_NAME nexus_rt LIBRARY_OUTPUT_DIRECTORY ${folder}
                                                          ARCHIVE_OUTPUT_DIRECTORY ${folder})
  # Before glibc 2.34, threads and dlopen are libraries of their own.
  target_link_libraries(${name} INTERFACE nexus_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_libraries(${name}_static INTERFACE nexus_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

nexus_runtime_libraries(nexus_rt ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR}/lib)
# An installed runtime must never start a program from where the build tree once was.
nexus_runtime_libraries(nexus_rt_installed "${CMAKE_INSTALL_PREFIX}" ${CMAKE_CURRENT_BINARY_DIR}/installed)
