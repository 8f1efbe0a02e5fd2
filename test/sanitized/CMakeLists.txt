# A second build of `nexus` and the fuzzers, under ASan and UBSan. A test makes it, so that `ninja` stays quick.
configure_file(build.sh.in build.sh @ONLY)
nexus_add_test(sanitized.build "${sanitizer_tools}" chrt --idle 0 ${CMAKE_CURRENT_BINARY_DIR}/build.sh)
set_tests_properties(sanitized.build PROPERTIES FIXTURES_SETUP sanitized PROCESSORS ${half_of_the_cores} COST 400)

nexus_add_test(sanitized.lit "${sanitizer_tools}" ${CMAKE_CURRENT_SOURCE_DIR}/lit.sh ${PROJECT_BINARY_DIR})
set_tests_properties(sanitized.lit PROPERTIES FIXTURES_REQUIRED sanitized RESOURCE_LOCK lit
                                              PROCESSORS ${half_of_the_cores} COST 300)

# Clang builds this whatever the project's compiler is, since its sanitizers are the ones that the tests install.
nexus_add_test(
  sanitized.rings compiler-rt sh -c [["$@" -o rings && ./rings]] sh ${NEXUS_LLVM_ROOT}/bin/clang++ -std=c++20 -O1 -g
  -fsanitize=thread -I${PROJECT_SOURCE_DIR}/runtime ${CMAKE_CURRENT_SOURCE_DIR}/rings.cpp)
