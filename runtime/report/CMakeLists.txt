add_library(
  nexus_report STATIC
  calls_json.cpp
  escape.cpp
  function_totals.cpp
  replace_file.cpp
  short_name.cpp
  table.cpp
  top.cpp
  units.cpp
  write_file.cpp)
target_link_libraries(nexus_report PUBLIC nexus_profile)
