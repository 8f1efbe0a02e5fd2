# A project that includes Nexus builds the plugin or the rewriter, whichever its compiler needs.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(only_on_demand EXCLUDE_FROM_ALL)
endif()

# Clang's headers take far longer to compile than this code, so each library is one translation unit.
function(nexus_clang_library name major)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/plugin ${PROJECT_SOURCE_DIR}/runtime)
  target_include_directories(${name} SYSTEM PUBLIC ${NEXUS_LLVM_ROOT_${major}}/include)
  # Released Clangs have no assertions, and their inline functions must be the same here.
  target_compile_definitions(${name} PRIVATE NDEBUG)
  target_compile_options(${name} PRIVATE -fno-exceptions -fno-rtti $<$<CONFIG:Release>:-O1>)
  target_link_libraries(${name} PRIVATE nexus_headers)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON
                                           UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Clang's and LLVM's symbols come from the compiler that loads the plugin.
function(nexus_plugin_module name major)
  add_library(${name} MODULE ${only_on_demand})
  target_link_libraries(${name} PRIVATE nexus_source_${major} nexus_ir_${major} nexus_count_${major}
                                        nexus_driver_${major} nexus_options)
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions)
endfunction()

foreach(major IN LISTS NEXUS_CLANG_MAJORS)
  nexus_clang_library(nexus_source_${major} ${major} source/annotation.cpp source/attribute.cpp source/checks.cpp
                      source/labelled_functions.cpp source/names.cpp source/path_reader.cpp source/reader_code.cpp
                      source/selection.cpp source/trial.cpp)
  nexus_clang_library(nexus_count_${major} ${major} count/costs.cpp count/count.cpp count/counters.cpp count/places.cpp
                      count/stretches.cpp)
  nexus_clang_library(nexus_ir_${major} ${major} ir/awake_copy.cpp ir/combinators.cpp ir/coroutine_calls.cpp
                      ir/coroutine_scope.cpp ir/fast_path.cpp ir/function_scope.cpp ir/instrument.cpp ir/labels.cpp
                      ir/longjmp.cpp ir/notes.cpp ir/runtime_calls.cpp ir/site.cpp ir/steps.cpp ir/suspensions.cpp
                      ir/verify.cpp ir/verify_fast_path.cpp)
  nexus_clang_library(nexus_driver_${major} ${major} action.cpp arguments.cpp determinism.cpp
                      empty_destructors.cpp label_readers.cpp passes.cpp plan.cpp version_check.cpp)
  nexus_plugin_module(nexus_plugin_${major} ${major})
  set_target_properties(nexus_plugin_${major} PROPERTIES OUTPUT_NAME NexusPlugin-${major})
endforeach()

file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(CREATE_LINK libNexusPlugin-${NEXUS_CLANG_MAJOR}.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libNexusPlugin.so SYMBOLIC)
add_custom_target(nexus_plugin DEPENDS nexus_plugin_${NEXUS_CLANG_MAJOR})

add_subdirectory(rewrite)
add_subdirectory(package)
