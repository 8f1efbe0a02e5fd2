# The libraries of bin/nexus. Their archives are preferred: a profiled program waits for the collector to start,
# and the machine that it runs on may have none of them.
find_package(absl REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/find_protobuf.cmake)
find_package(ZLIB REQUIRED)

function(nexus_prefer_archive target)
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(SHARED|UNKNOWN)_LIBRARY$")
    return()
  endif()
  get_target_property(library ${target} LOCATION)
  string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive "${library}")
  if(EXISTS "${archive}")
    get_target_property(configurations ${target} IMPORTED_CONFIGURATIONS)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${archive}")
    foreach(configuration IN LISTS configurations)
      set_target_properties(${target} PROPERTIES IMPORTED_LOCATION_${configuration} "${archive}")
    endforeach()
  endif()
endfunction()

# Only the targets made here: those of a project that includes Nexus stay as they are.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "^(absl|protobuf)::")
foreach(target IN LISTS imported)
  nexus_prefer_archive(${target})
endforeach()

# nexus_find_llvm_libraries(RESULT COMPONENT...) gives LLVM's archives or, where it has none, its shared library.
function(nexus_find_llvm_libraries result)
  execute_process(COMMAND ${NEXUS_LLVM_ROOT}/bin/llvm-config --link-static --libfiles ${ARGN}
                  OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE has_no_archives ERROR_QUIET)
  if(has_no_archives)
    execute_process(COMMAND ${NEXUS_LLVM_ROOT}/bin/llvm-config --libfiles ${ARGN}
                    OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endif()
  separate_arguments(libraries)
  # Of the system's libraries that it lists, most serve other parts of LLVM. Up to 18, its streams may use terminfo.
  execute_process(COMMAND ${NEXUS_LLVM_ROOT}/bin/llvm-config --link-static --system-libs OUTPUT_VARIABLE system ERROR_QUIET)
  if(system MATCHES "-l(tinfo|n?curses)w?")
    list(APPEND libraries ${CMAKE_MATCH_0})
  endif()
  set(${result} ${libraries} PARENT_SCOPE)
endfunction()

find_package(Threads REQUIRED)
nexus_find_llvm_libraries(llvm_support support)
add_library(nexus_llvm_support INTERFACE)
# The folder is searched last, since it may also hold libc++abi's cxxabi.h.
target_compile_options(nexus_llvm_support INTERFACE -idirafter${NEXUS_LLVM_ROOT}/include)
target_link_libraries(nexus_llvm_support INTERFACE ${llvm_support} Threads::Threads ${CMAKE_DL_LIBS})
