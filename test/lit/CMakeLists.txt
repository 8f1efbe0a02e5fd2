find_program(NEXUS_LIT NAMES lit.py lit HINTS ${NEXUS_LLVM_ROOT}/build/utils/lit REQUIRED)
foreach(major IN LISTS NEXUS_CLANG_MAJORS)
  string(APPEND llvm_roots "\"${major}\": r\"${NEXUS_LLVM_ROOT_${major}}\", ")
endforeach()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
# build/test/lit/run FOLDER_OR_TEST... runs some of the tests.
file(CONFIGURE OUTPUT run @ONLY CONTENT [[#!/bin/sh
cd "@CMAKE_CURRENT_BINARY_DIR@" && exec "@Python3_EXECUTABLE@" "@NEXUS_LIT@" -sv "$@"
]])
file(CHMOD ${CMAKE_CURRENT_BINARY_DIR}/run PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
     GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

add_test(NAME lit COMMAND ${CMAKE_CURRENT_BINARY_DIR}/run .)
set_tests_properties(lit PROPERTIES RESOURCE_LOCK lit PROCESSORS ${half_of_the_cores} COST 500)

foreach(major IN LISTS NEXUS_CLANG_MAJORS)
  # The plugin with a saboteur around its work, to show that the debug checks can fail.
  nexus_clang_library(nexus_saboteur_${major} ${major} plugin/Inputs/saboteur.cpp)
  nexus_plugin_module(nexus_sabotaged_${major} ${major})
  target_link_libraries(nexus_sabotaged_${major} PRIVATE nexus_saboteur_${major})
  target_link_options(nexus_sabotaged_${major} PRIVATE LINKER:--wrap=_ZN5nexus6plugin10instrumentERKNS0_6TargetE
                      LINKER:--wrap=_ZN5nexus6plugin14add_fast_pathsERN4llvm8FunctionE)
  set_target_properties(nexus_sabotaged_${major} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  if(NOT major EQUAL NEXUS_CLANG_MAJOR)
    add_test(NAME lit.clang-${major} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/run --param clang=${major} plugin)
    set_tests_properties(lit.clang-${major} PROPERTIES RESOURCE_LOCK lit PROCESSORS ${half_of_the_cores} COST 300)
  endif()
endforeach()
