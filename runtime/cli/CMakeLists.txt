find_package(CLI11 REQUIRED)

add_executable(
  nexus
  attach.cpp
  child.cpp
  console.cpp
  convert.cpp
  diff.cpp
  dispatch.cpp
  doctor.cpp
  flags.cpp
  flame.cpp
  inputs.cpp
  label_keys.cpp
  linkage.cpp
  list.cpp
  main.cpp
  perfetto_output.cpp
  programs.cpp
  recording.cpp
  rows.cpp
  run.cpp
  run_folder.cpp
  run_messages.cpp
  run_static.cpp
  run_target.cpp
  selection.cpp
  stragglers.cpp
  time_range.cpp
  toolchain.cpp
  top.cpp)
target_link_libraries(nexus PRIVATE nexus_collector nexus_options nexus_report CLI11::CLI11 ${NEXUS_LIBELF})
# LLVM's archives hold unused code that would ask for a newer glibc.
target_link_options(nexus PRIVATE LINKER:--gc-sections,--as-needed)
# Parsing a command line needs no speed, and optimising CLI11 takes most of the time of its build.
set_source_files_properties(dispatch.cpp PROPERTIES COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS
                                                    NEXUS_VERSION="${PROJECT_VERSION}")
set_source_files_properties(
  toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
                           "NEXUS_CLANG_MAJOR=${NEXUS_CLANG_MAJOR};NEXUS_LLVM_ROOT=\"${NEXUS_LLVM_ROOT}\"")
# The files are small and their headers are not. Those with flags of their own stay apart.
set_target_properties(nexus PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
