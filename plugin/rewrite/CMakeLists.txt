find_library(NEXUS_LIBCLANG_CPP_${NEXUS_CLANG_MAJOR} clang-cpp PATHS ${NEXUS_LLVM_ROOT}/lib NO_DEFAULT_PATH REQUIRED)
find_library(NEXUS_LIBLLVM_${NEXUS_CLANG_MAJOR} LLVM PATHS ${NEXUS_LLVM_ROOT}/lib NO_DEFAULT_PATH REQUIRED)

nexus_clang_library(
  nexus_rewrite_objects ${NEXUS_CLANG_MAJOR} body_start.cpp compile.cpp copies.cpp dependency_lists.cpp directives.cpp files.cpp
  includes.cpp initializers.cpp labels.cpp main.cpp observer.cpp parse.cpp scopes.cpp search_path.cpp shortfalls.cpp string_literal.cpp)
target_compile_definitions(
  nexus_rewrite_objects PRIVATE NEXUS_VERSION="${PROJECT_VERSION}"
                                NEXUS_CLANG_RESOURCES="${NEXUS_LLVM_ROOT}/lib/clang/${NEXUS_CLANG_MAJOR}")

add_executable(nexus-rewrite ${only_on_demand})
target_link_libraries(nexus-rewrite PRIVATE nexus_rewrite_objects nexus_source_${NEXUS_CLANG_MAJOR} nexus_options
                      ${NEXUS_LIBCLANG_CPP_${NEXUS_CLANG_MAJOR}} ${NEXUS_LIBLLVM_${NEXUS_CLANG_MAJOR}})
set_target_properties(nexus-rewrite PROPERTIES INSTALL_RPATH ${NEXUS_LLVM_ROOT}/lib)
