# A second build of `nexus` and the fuzzers, under ASan and UBSan. A test makes it, so that `ninja` stays quick.
configure_file(build.sh.in build.sh @ONLY)
add_test(NAME sanitized.build COMMAND ${CMAKE_CURRENT_BINARY_DIR}/build.sh)
set_tests_properties(sanitized.build PROPERTIES FIXTURES_SETUP sanitized RUN_SERIAL ON)

add_test(NAME sanitized.lit COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/lit.sh ${PROJECT_BINARY_DIR})
set_tests_properties(sanitized.lit PROPERTIES FIXTURES_REQUIRED sanitized RUN_SERIAL ON)
