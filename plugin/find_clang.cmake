# Finds the supported Clangs whose development headers are installed. Sets
#   NEXUS_CLANG_MAJOR, NEXUS_LLVM_ROOT   the default Clang, and the prefix of its LLVM
#   NEXUS_CLANG_MAJORS                   every Clang that gets a plugin, each with its NEXUS_LLVM_ROOT_<major>
include(${CMAKE_CURRENT_LIST_DIR}/package/NexusClangSupport.cmake)

set(NEXUS_CLANG_MAJOR "" CACHE STRING "The default Clang; if empty, the C++ compiler's or the oldest found")
option(NEXUS_ALL_CLANGS "Build a plugin for every supported Clang that is installed" ${PROJECT_IS_TOP_LEVEL})

function(nexus_find_llvm_root major)
  file(REAL_PATH ${CMAKE_CXX_COMPILER} compiler)
  foreach(prefix ${NEXUS_LLVM_ROOT_${major}} ${compiler}/../.. ${CMAKE_PREFIX_PATH} /usr/lib/llvm-${major}
          /usr/lib64/llvm${major} /usr/lib/llvm${major} /usr/local /usr)
    get_filename_component(prefix ${prefix} ABSOLUTE)
    set(version_file ${prefix}/include/clang/Basic/Version.inc)
    if(NOT EXISTS ${version_file} OR NOT EXISTS ${prefix}/include/llvm/IR/Module.h)
      continue()
    endif()
    file(STRINGS ${version_file} same_major REGEX "define CLANG_VERSION_MAJOR ${major}$")
    if(same_major)
      set(NEXUS_LLVM_ROOT_${major} ${prefix} PARENT_SCOPE)
      set(NEXUS_CLANG_MAJORS ${NEXUS_CLANG_MAJORS} ${major} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

set(NEXUS_CLANG_MAJORS "")
foreach(major IN LISTS NEXUS_SUPPORTED_CLANGS)
  nexus_find_llvm_root(${major})
endforeach()

if(NOT NEXUS_CLANG_MAJOR)
  string(REGEX MATCH "^[0-9]+" compiler_major ${CMAKE_CXX_COMPILER_VERSION})
  set(preferred ${NEXUS_CLANG_MAJORS} ${NEXUS_SUPPORTED_CLANGS})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND compiler_major IN_LIST NEXUS_CLANG_MAJORS)
    list(PREPEND preferred ${compiler_major})
  endif()
  list(GET preferred 0 NEXUS_CLANG_MAJOR)
endif()

nexus_require_supported_clang(${NEXUS_CLANG_MAJOR})
if(NOT NEXUS_CLANG_MAJOR IN_LIST NEXUS_CLANG_MAJORS)
  message(FATAL_ERROR "The headers of Clang ${NEXUS_CLANG_MAJOR} were not found. Install libclang-"
                      "${NEXUS_CLANG_MAJOR}-dev and llvm-${NEXUS_CLANG_MAJOR}-dev, or set "
                      "NEXUS_LLVM_ROOT_${NEXUS_CLANG_MAJOR} to their prefix.")
endif()
if(NOT NEXUS_ALL_CLANGS)
  set(NEXUS_CLANG_MAJORS ${NEXUS_CLANG_MAJOR})
endif()
set(NEXUS_LLVM_ROOT ${NEXUS_LLVM_ROOT_${NEXUS_CLANG_MAJOR}})
message(STATUS "Nexus plugins for Clang: ${NEXUS_CLANG_MAJORS} (default ${NEXUS_CLANG_MAJOR})")
