find_package(absl REQUIRED)
find_package(nlohmann_json REQUIRED)
include(${PROJECT_SOURCE_DIR}/runtime/find_protobuf.cmake)

protobuf_generate(OUT_VAR schema_source PROTOS perfetto_trace.proto)
set_source_files_properties(${schema_source} PROPERTIES COMPILE_OPTIONS -w)
add_library(trace_replay STATIC read_json.cpp read_perfetto.cpp read_text.cpp replay.cpp ${schema_source})
target_include_directories(trace_replay PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(trace_replay SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(trace_replay PRIVATE absl::strings nlohmann_json::nlohmann_json protobuf::libprotobuf)

add_executable(check-trace main.cpp)
target_link_libraries(check-trace PRIVATE trace_replay)
set_target_properties(check-trace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
