# Headers are included by folder: "profile/profile.h".
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

include(libraries.cmake)

add_subdirectory(base)
add_subdirectory(options)
add_subdirectory(probe)
add_subdirectory(profile)
add_subdirectory(timeline)
add_subdirectory(report)
add_subdirectory(collector)
add_subdirectory(cli)
