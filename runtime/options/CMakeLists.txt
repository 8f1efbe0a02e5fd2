# Part of the probe too, so it may use libc alone and never allocates. Unoptimised, it would call libstdc++.
set(sources arguments.cpp environment.cpp glob.cpp label_path.cpp settings.cpp spelling.cpp values.cpp)
add_library(nexus_options_objects OBJECT ${sources})
target_compile_options(nexus_options_objects PRIVATE -O2 -fno-exceptions -fno-rtti)
set_target_properties(nexus_options_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                       UNITY_BUILD ON)

add_library(nexus_options STATIC $<TARGET_OBJECTS:nexus_options_objects>)
target_include_directories(nexus_options PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
