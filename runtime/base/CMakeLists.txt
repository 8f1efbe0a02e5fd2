# What the tools share. The probe may use the headers that say they need libc alone, and links nothing from here.
add_library(nexus_base STATIC system.cpp)
target_include_directories(nexus_base PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
