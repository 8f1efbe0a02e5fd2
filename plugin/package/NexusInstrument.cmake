# nexus_instrument(TARGET [PROFILE glob...] [TRACE glob...] [EXCLUDE glob...] [OPTIONS key=value...] [COUNT] [STATIC])
# Makes the attributes and the globs work in the C and C++ sources of TARGET, and links the runtime: through the
# plugin if the compiler is Clang, and through nexus-rewrite if it is GCC.
cmake_policy(VERSION 3.21)

# In a build that includes Nexus's sources, the tool has to be made first.
function(nexus_depend_on_tool target tool)
  if(NOT TARGET ${tool})
    return()
  endif()
  # With Ninja, a library or program holds up only the link of what depends on it; a custom target holds up all.
  if(NOT TARGET ${tool}_made)
    add_custom_target(${tool}_made)
    add_dependencies(${tool}_made ${tool})
  endif()
  add_dependencies(${target} ${tool}_made)
endfunction()

function(nexus_use_plugin target language selection)
  get_property(prefix GLOBAL PROPERTY NEXUS_PREFIX)
  get_property(majors GLOBAL PROPERTY NEXUS_PLUGIN_MAJORS)
  string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
  if(NOT major IN_LIST majors)
    list(JOIN majors " and " built)
    message(SEND_ERROR "nexus_instrument(${target}): the ${language} compiler is Clang ${major}, but this Nexus has "
                       "plugins for Clang ${built}.")
    nexus_require_supported_clang(${major})
    return()
  endif()

  list(TRANSFORM selection PREPEND -fplugin-arg-nexus-)
  foreach(flag IN ITEMS "-fplugin=${prefix}/lib/libNexusPlugin-${major}.so" LISTS selection)
    string(REPLACE ">" "$<ANGLE-R>" flag "${flag}")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flag}>")
  endforeach()
  nexus_depend_on_tool(${target} nexus_plugin_${major})
endfunction()

# As the compiler's launcher, the rewriter sees each file's exact flags.
function(nexus_use_rewriter target language selection)
  get_property(prefix GLOBAL PROPERTY NEXUS_PREFIX)
  get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
  list(TRANSFORM selection PREPEND --)
  set(launcher "${prefix}/bin/nexus-rewrite" ${selection} --compile ${launcher})
  set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER "${launcher}")
  # Make does not count the launcher as part of the command, so changed globs would rebuild nothing.
  string(MD5 fingerprint "${selection}")
  target_compile_definitions(${target} PRIVATE NEXUS_DETAIL_GLOBS=0x${fingerprint})
  nexus_depend_on_tool(${target} nexus-rewrite)
endfunction()

# The project's other targets get the runtime through `target`. Those who import `target` need no Nexus package.
function(nexus_link_runtime target runtime file)
  set(only_here "$<BUILD_LOCAL_INTERFACE:${runtime}>")
  if(CMAKE_VERSION VERSION_LESS 3.26)
    set(only_here "$<BUILD_INTERFACE:${runtime}>")
  endif()
  # Not target_link_libraries, whose plain and keyword forms cannot be mixed on one target.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${only_here}")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${only_here}")

  get_property(prefix GLOBAL PROPERTY NEXUS_PREFIX)
  get_target_property(is_imported ${runtime} IMPORTED)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    # Its code is linked later. A project that includes Nexus installs the runtime into its own prefix.
    if(NOT is_imported)
      set(prefix "$<INSTALL_PREFIX>")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                 "$<INSTALL_INTERFACE:$<IF:$<TARGET_EXISTS:${runtime}>,${runtime},${prefix}/lib/${file}>>")
  elseif(is_imported AND runtime STREQUAL "Nexus::runtime")
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${prefix}/lib")
  endif()
endfunction()

function(nexus_instrument target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COUNT;STATIC" "" "PROFILE;TRACE;EXCLUDE;OPTIONS")
  if(NOT TARGET ${target})
    message(FATAL_ERROR "nexus_instrument: there is no target '${target}'.")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "nexus_instrument(${target}): unexpected '${arg_UNPARSED_ARGUMENTS}'; expected PROFILE, TRACE, "
                        "EXCLUDE, OPTIONS, COUNT or STATIC.")
  elseif(DEFINED arg_OPTIONS AND NOT DEFINED arg_PROFILE)
    message(FATAL_ERROR "nexus_instrument(${target}): OPTIONS apply to the functions of PROFILE, which is missing.")
  endif()
  get_property(was_instrumented TARGET ${target} PROPERTY NEXUS_INSTRUMENTED)
  if(was_instrumented)
    message(FATAL_ERROR "nexus_instrument(${target}) is called twice; give all globs in one call.")
  endif()
  set_property(TARGET ${target} PROPERTY NEXUS_INSTRUMENTED ON)

  foreach(key profile trace exclude options)
    string(TOUPPER ${key} keyword)
    list(TRANSFORM arg_${keyword} PREPEND ${key}=)
  endforeach()
  set(selection ${arg_PROFILE} ${arg_TRACE} ${arg_EXCLUDE} ${arg_OPTIONS})
  if(arg_COUNT)
    list(APPEND selection count)
  endif()

  # project() enables C by default, and a C compiler that the target does not use may be any.
  get_target_property(sources ${target} SOURCES)
  set(languages CXX)
  if(sources MATCHES "\\.c([;>]|$)" OR NOT CMAKE_CXX_COMPILER_ID
     OR "${CMAKE_C_COMPILER_ID}${CMAKE_C_COMPILER_VERSION}" STREQUAL "${CMAKE_CXX_COMPILER_ID}${CMAKE_CXX_COMPILER_VERSION}")
    list(APPEND languages C)
  endif()
  foreach(language IN LISTS languages)
    if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
      nexus_use_plugin(${target} ${language} "${selection}")
    elseif(CMAKE_${language}_COMPILER_ID AND arg_COUNT)
      message(FATAL_ERROR "nexus_instrument(${target}): COUNT needs Clang, since its plugin does the counting, but the "
                          "${language} compiler is ${CMAKE_${language}_COMPILER_ID}.")
    elseif(CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
      nexus_use_rewriter(${target} ${language} "${selection}")
    elseif(CMAKE_${language}_COMPILER_ID)
      message(FATAL_ERROR "nexus_instrument(${target}) needs Clang or GCC, not ${CMAKE_${language}_COMPILER_ID}.")
    endif()
  endforeach()

  if(arg_STATIC)
    nexus_link_runtime(${target} Nexus::runtime_static libnexus_rt.a)
  else()
    nexus_link_runtime(${target} Nexus::runtime libnexus_rt.so)
  endif()
endfunction()
