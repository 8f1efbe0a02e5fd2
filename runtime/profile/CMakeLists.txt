set(generated ${CMAKE_CURRENT_BINARY_DIR}/pprof.pb.cc ${CMAKE_CURRENT_BINARY_DIR}/pprof.pb.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} -I${CMAKE_CURRENT_SOURCE_DIR} pprof.proto
  DEPENDS pprof.proto
  VERBATIM)
set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -w)

add_library(
  nexus_profile STATIC
  ${generated}
  call_stats.cpp
  coarsen.cpp
  comments.cpp
  flaws.cpp
  folded_reader.cpp
  folded_syntax.cpp
  folded_writer.cpp
  foreign_formats.cpp
  fractions.cpp
  frame_table.cpp
  growth.cpp
  gzip.cpp
  input_stream.cpp
  json_trace_reader.cpp
  lightest_stacks.cpp
  merger.cpp
  namesakes.cpp
  origin.cpp
  perfetto_reader.cpp
  pprof_reader.cpp
  pprof_writer.cpp
  proto_fields.cpp
  read_file.cpp
  refit.cpp
  slow_calls.cpp
  span_coding.cpp
  text_reader.cpp
  thread_state.cpp
  time_range.cpp
  times.cpp
  trace_line.cpp
  trace_log_reader.cpp
  unused.cpp
  work.cpp)
target_include_directories(nexus_profile PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
target_include_directories(nexus_profile SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/..)
target_compile_definitions(nexus_profile PRIVATE ZLIB_CONST)
target_link_libraries(
  nexus_profile
  PUBLIC nexus_base absl::flat_hash_map absl::flat_hash_set absl::status absl::statusor absl::str_format absl::strings
  PRIVATE protobuf::libprotobuf-lite ZLIB::ZLIB)
# The files are small and their headers are not.
set_target_properties(nexus_profile PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
