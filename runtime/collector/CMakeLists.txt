# LLVM's symbolizer is linked statically: the collector then starts several times faster, and needs no LLVM where
# it runs. libdw and libelf are under the LGPL, and stay shared.
nexus_find_llvm_libraries(llvm_libraries symbolize demangle)
find_library(NEXUS_LIBDW dw REQUIRED)
find_library(NEXUS_LIBELF elf REQUIRED)
find_library(NEXUS_LIBZSTD zstd REQUIRED)
find_package(Threads REQUIRED)

add_library(nexus_symbolizer OBJECT symbols/symbolizer.cpp)
# Searched last, since that folder may also hold libc++abi's cxxabi.h.
target_compile_options(nexus_symbolizer PRIVATE -idirafter${NEXUS_LLVM_ROOT}/include)
target_link_libraries(nexus_symbolizer PRIVATE absl::flat_hash_map)

add_library(
  nexus_collector STATIC
  session/collect.cpp session/session.cpp host.cpp log.cpp sources/sample_drain.cpp sinks/trace_drain.cpp
  aggregate/call_totals.cpp sinks/file_claim.cpp aggregate/ledger.cpp aggregate/output.cpp aggregate/pending_calls.cpp
  sinks/profile_builder.cpp sinks/summary.cpp sinks/writer.cpp
  sources/sampler_controller.cpp sources/unresponsive_threads.cpp sources/timer_requests.cpp sources/perf_event.cpp
  sources/task_status.cpp accounting/unseen_time.cpp
  unwind/address_space.cpp unwind/instructions.cpp unwind/raw_sample.cpp unwind/stack_finisher.cpp unwind/unwind_tables.cpp
  symbols/binary.cpp symbols/elf_file.cpp symbols/perf_map.cpp symbols/symbol_table.cpp
  $<TARGET_OBJECTS:nexus_symbolizer>)
target_link_libraries(
  nexus_collector
  PUBLIC nexus_base nexus_options nexus_report nexus_timeline absl::flat_hash_map absl::flat_hash_set absl::str_format
  PRIVATE ${llvm_libraries} ${NEXUS_LIBDW} ${NEXUS_LIBELF} ${NEXUS_LIBZSTD} ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
# Most of a file's compile time goes into abseil's headers.
set_target_properties(nexus_collector PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 15)
