add_library(nexus_headers INTERFACE)
target_include_directories(nexus_headers INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                   $<INSTALL_INTERFACE:include>)
foreach(header abi.h base_file.h constant_text.h inline.h labels.h nexus.h scope.h)
  configure_file(nexus/${header} ${PROJECT_BINARY_DIR}/include/nexus/${header} COPYONLY)
endforeach()
