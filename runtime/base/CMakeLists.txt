# What the tools share. The probe may use the headers that say they need libc alone, and links nothing from here.
add_library(nexus_base STATIC place.cpp readers.cpp replace_file.cpp streams.cpp strings.cpp system.cpp)
target_include_directories(nexus_base PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(nexus_base PUBLIC absl::status nexus_llvm_support)
set_target_properties(nexus_base PROPERTIES UNITY_BUILD ON)
