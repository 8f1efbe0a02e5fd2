find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(NEXUS_LIT NAMES lit.py lit HINTS ${NEXUS_LLVM_ROOT}/build/utils/lit REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
# build/test/lit/run FOLDER_OR_TEST... runs some of the tests.
file(CONFIGURE OUTPUT run @ONLY CONTENT [[#!/bin/sh
cd "@CMAKE_CURRENT_BINARY_DIR@" && exec "@Python3_EXECUTABLE@" "@NEXUS_LIT@" -sv "$@"
]])
file(CHMOD ${CMAKE_CURRENT_BINARY_DIR}/run PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
     GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

add_test(NAME lit COMMAND ${CMAKE_CURRENT_BINARY_DIR}/run .)
set_tests_properties(lit PROPERTIES RUN_SERIAL ON)
