# LLVM is linked statically: the collector then starts several times faster, and needs no LLVM where
# it runs. libdw and libelf are under the LGPL, and stay shared.
nexus_find_llvm_libraries(llvm_libraries debuginfodwarf demangle mcdisassembler x86desc x86disassembler)
find_library(NEXUS_LIBDW dw REQUIRED)
find_library(NEXUS_LIBELF elf REQUIRED)
find_library(NEXUS_LIBLZMA lzma REQUIRED)
find_library(NEXUS_LIBZSTD zstd REQUIRED)
# As archives, where there are any, they cost a collector that does not listen nothing.
find_library(NEXUS_LIBEVENT_HTTP NAMES libevent_extra.a event_extra NAMES_PER_DIR REQUIRED)
find_library(NEXUS_LIBEVENT_CORE NAMES libevent_core.a event_core NAMES_PER_DIR REQUIRED)
find_package(Threads REQUIRED)

# These are the sources that include LLVM's headers. They are one unit, so that the headers are read once.
add_library(nexus_llvm_users OBJECT symbols/code_index.cpp symbols/debug_info.cpp symbols/demangle.cpp symbols/dwarf_entries.cpp
                                   symbols/gcc_names.cpp)
add_library(
  nexus_symbols OBJECT
  symbols/binary.cpp symbols/counted_code.cpp symbols/debug_files.cpp symbols/debuginfod.cpp symbols/dynamic_section.cpp symbols/elf_file.cpp
  symbols/function_ranges.cpp symbols/module_names.cpp symbols/perf_map.cpp symbols/plt_stubs.cpp symbols/symbol_table.cpp
  symbols/symbolizer.cpp symbols/variable_names.cpp)
add_library(
  nexus_unwind OBJECT
  unwind/address_space.cpp unwind/code_walk.cpp unwind/decode_aarch64.cpp unwind/decode_x86_64.cpp unwind/frame_facts.cpp
  unwind/instructions.cpp unwind/memory_map.cpp unwind/module_files.cpp unwind/process_memory.cpp unwind/raw_sample.cpp
  unwind/stack_finisher.cpp unwind/step.cpp unwind/unwind_table.cpp)
foreach(part nexus_llvm_users nexus_symbols nexus_unwind)
  target_link_libraries(${part} PRIVATE nexus_base nexus_headers absl::flat_hash_map)
  set_target_properties(${part} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()

# Accounting links nothing that could read a clock. A test holds its undefined symbols to that.
add_library(
  nexus_accounting STATIC
  accounting/accountant.cpp accounting/ledger.cpp accounting/cpu_account.cpp accounting/cpu_meter.cpp
  accounting/lock_account.cpp accounting/lock_history.cpp accounting/lockstep.cpp accounting/off_cpu_account.cpp accounting/pool.cpp accounting/preemption.cpp
  accounting/switch_meter.cpp)
target_include_directories(nexus_accounting PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(nexus_accounting PUBLIC absl::inlined_vector)
set_target_properties(nexus_accounting PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(
  nexus_collector STATIC
  system/log.cpp system/proc_files.cpp system/rights.cpp system/threads.cpp system/worker.cpp
  process/access.cpp process/blocks.cpp process/label_blocks.cpp process/open_coroutines.cpp process/proc_folder.cpp process/shared_memory.cpp
  process/task_status.cpp
  watcher/between_ticks.cpp watcher/call_reader.cpp watcher/holders.cpp watcher/looks.cpp watcher/task_reader.cpp
  watcher/old_calls.cpp watcher/watched_threads.cpp watcher/watcher.cpp
  watcher/socket_names.cpp watcher/socket_tables.cpp watcher/targets.cpp watcher/unix_peers.cpp watcher/waker_looks.cpp
  sources/blocked_threads.cpp sources/clock_source.cpp sources/heap_rings.cpp sources/lock_names.cpp sources/open_calls.cpp
  sources/outside_sampler.cpp sources/paced_threads.cpp sources/perf_event.cpp sources/perf_limits.cpp sources/perf_rings.cpp
  sources/ring_source.cpp sources/sampler_controller.cpp sources/slow_calls.cpp sources/suspensions.cpp sources/timer_requests.cpp
  sources/sampling_rate.cpp sources/thread_events.cpp sources/unresponsive_threads.cpp sources/wait_tree.cpp
  recording/call_totals.cpp recording/ended_calls.cpp recording/function_names.cpp recording/heap_ledger.cpp
  recording/live_blocks.cpp recording/other_threads.cpp recording/pending_calls.cpp recording/recorder.cpp
  recording/recording.cpp recording/selection.cpp recording/sums.cpp recording/time_measure.cpp recording/value_totals.cpp
  recording/thread_history.cpp recording/wakers.cpp
  sinks/file_claim.cpp sinks/file_sink.cpp sinks/lifetime.cpp sinks/output_files.cpp sinks/profile_builder.cpp sinks/summary.cpp
  sinks/slice_labels.cpp sinks/trace_drain.cpp sinks/trace_file.cpp sinks/trace_history.cpp sinks/trace_keeper.cpp sinks/trace_tracks.cpp
  listen/answer.cpp listen/arc4random.cpp listen/connections.cpp listen/handover.cpp listen/listener.cpp listen/open_requests.cpp
  listen/peer.cpp listen/query.cpp listen/request_queue.cpp listen/server.cpp listen/sites.cpp listen/trace_request.cpp
  session/attachment.cpp session/collect.cpp session/family.cpp session/file_recordings.cpp session/link.cpp
  session/outside_process.cpp session/pipeline.cpp session/process_context.cpp session/session.cpp session/shortages.cpp
  $<TARGET_OBJECTS:nexus_llvm_users> $<TARGET_OBJECTS:nexus_symbols> $<TARGET_OBJECTS:nexus_unwind>)
target_link_libraries(
  nexus_collector
  PUBLIC nexus_accounting nexus_base nexus_headers nexus_options nexus_report nexus_timeline absl::flat_hash_map absl::flat_hash_set absl::str_format
  PRIVATE ${llvm_libraries} ${NEXUS_LIBEVENT_HTTP} ${NEXUS_LIBEVENT_CORE}
          ${NEXUS_LIBDW} ${NEXUS_LIBELF} ${NEXUS_LIBLZMA} ${NEXUS_LIBZSTD} ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
# Most of a file's compile time goes into abseil's headers.
set_target_properties(nexus_collector PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 30)
