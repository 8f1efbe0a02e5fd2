# From version 22 on protobuf needs abseil, which only its own package file tells. Debian's older ones have no such
# file, and CMake's module finds them. Both give the same targets.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
