# The libraries of bin/nexus. Their archives are preferred: a profiled program waits for the collector to start,
# and the machine that it runs on may have none of them.
find_package(absl REQUIRED)
find_package(Protobuf REQUIRED)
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
