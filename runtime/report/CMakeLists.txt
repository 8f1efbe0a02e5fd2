# The scripts share one scope, in this order.
set(scripts data.js format.js stacks.js chosen.js spans.js activity.js slow_calls.js waits.js tree.js layout.js address.js
            history.js search.js palette.js theme.js canvas.js flame.js tooltip.js ruler.js wake_ups.js axis.js lanes.js
            timeline.js functions.js source.js neighbours.js detail.js latency.js calls.js size_plot.js inputs.js filters.js
            noise.js summary.js keys.js shown.js main.js)
list(TRANSFORM scripts PREPEND viewer/)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/viewer_files.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -DPAGE=viewer/page.html -DSTYLE=viewer/style.css
          "-DSCRIPT=${scripts}" -P embed_viewer.cmake
  DEPENDS embed_viewer.cmake viewer/page.html viewer/style.css ${scripts}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

add_library(
  nexus_report STATIC
  ${embedded}
  by_label.cpp
  call_tables.cpp
  calls_json.cpp
  diff.cpp
  diff_json.cpp
  diff_table.cpp
  escape.cpp
  filter.cpp
  filter_calls.cpp
  flame_boxes.cpp
  flame_page.cpp
  flame_svg.cpp
  gate.cpp
  globs.cpp
  hottest.cpp
  listing.cpp
  measures.cpp
  page_sources.cpp
  page_times.cpp
  page_waits.cpp
  runs.cpp
  short_name.cpp
  sources.cpp
  summary.cpp
  table.cpp
  threads.cpp
  top.cpp
  top_json.cpp
  totals.cpp
  tracks.cpp
  units.cpp
  wait_table.cpp
  waits.cpp
  wake_ups.cpp
  whole.cpp
  work_coverage.cpp
  write_file.cpp)
target_link_libraries(nexus_report PUBLIC nexus_profile PRIVATE nexus_options)
# The files are small and their headers are not.
set_target_properties(nexus_report PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
