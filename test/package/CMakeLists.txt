function(nexus_package_test script)
  nexus_add_test(package.${script} "${ARGN}" bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh)
  set_tests_properties(package.${script} PROPERTIES ENVIRONMENT
    "SOURCE=${PROJECT_SOURCE_DIR};BUILD=${PROJECT_BINARY_DIR};LLVM=${NEXUS_LLVM_ROOT};CLANG_MAJOR=${NEXUS_CLANG_MAJOR}")
endfunction()

nexus_package_test(cmake_package strace)
nexus_package_test(debian_package dpkg strace)
nexus_package_test(exported_library)
nexus_package_test(fetch_content strace)
nexus_package_test(nexus_traced)
nexus_package_test(pkg_config strace)
nexus_package_test(unsupported_clang)
# These build Nexus again.
set_tests_properties(package.fetch_content package.nexus_traced PROPERTIES PROCESSORS ${half_of_the_cores} COST 100)
