add_library(nexus_timeline STATIC json_writer.cpp output.cpp perfetto_writer.cpp text_writer.cpp trace_writer.cpp)
target_include_directories(nexus_timeline PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
# Only protobuf's inline encoders are used, so whoever links this chooses the library.
target_include_directories(nexus_timeline SYSTEM PRIVATE $<TARGET_PROPERTY:protobuf::libprotobuf-lite,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(nexus_timeline PUBLIC nexus_base PRIVATE nexus_options absl::flat_hash_map absl::strings)
set_target_properties(nexus_timeline PROPERTIES UNITY_BUILD ON)
