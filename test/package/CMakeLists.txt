foreach(script cmake_package debian_package fetch_content nexus_traced pkg_config unsupported_clang)
  add_test(NAME package.${script} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh)
  set_tests_properties(package.${script} PROPERTIES ENVIRONMENT
    "SOURCE=${PROJECT_SOURCE_DIR};BUILD=${PROJECT_BINARY_DIR};LLVM=${NEXUS_LLVM_ROOT};CLANG_MAJOR=${NEXUS_CLANG_MAJOR}")
endforeach()
# These build Nexus again.
set_tests_properties(package.fetch_content package.nexus_traced PROPERTIES RUN_SERIAL ON)
