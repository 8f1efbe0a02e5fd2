cmake_minimum_required(VERSION 3.21)
project(Shop CXX)

if(NEXUS_URL)
  include(FetchContent)
  FetchContent_Declare(Nexus GIT_REPOSITORY ${NEXUS_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Nexus)
else()
  find_package(Nexus 0.1 REQUIRED)
endif()

# The program gets the runtime through the library.
add_library(shop STATIC shop.cpp)
nexus_instrument(shop PROFILE shop::restock OPTIONS slower_than=1h hz=100 TRACE "shop::operator>" ${KEYWORD})

add_executable(app main.cpp)
target_link_libraries(app shop)
