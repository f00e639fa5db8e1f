# Compiles the page's template, style and script into the program, as generated/page_assets.inc.

find_file(CHART_JS chart.min.js PATHS /usr/share /usr/local/share PATH_SUFFIXES javascript/chart.js
  DOC "chart.min.js of Chart.js 3" NO_CMAKE_FIND_ROOT_PATH)
if(NOT CHART_JS)
  message(WARNING "Chart.js 3 is missing, so report pages will have no plots. "
                  "Install libjs-chart.js, or give -DCHART_JS=path/to/chart.min.js")
endif()

function(read_files variable)
  set(texts "")
  foreach(path ${ARGN})
    cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND texts "${text}")
  endforeach()
  set(${variable} "${texts}" PARENT_SCOPE)
endfunction()

read_files(page_template page.html)
read_files(page_style page.css)
set(page_library "")
if(CHART_JS)
  read_files(page_library chart-licence.txt ${CHART_JS})
endif()

# The modules become one, each after those that it imports. So no two may declare the same name.
read_files(page_script dom.js units.js theme.js tooltip.js table.js bars.js gantt.js plot.js
  track.js viewport.js painter.js details.js layers.js opening.js timeline.js main.js)
string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" page_script "${page_script}")
string(REPLACE "\nexport " "\n" page_script "${page_script}")

set(page_assets "")
foreach(asset page_template page_style page_library page_script)
  string(APPEND page_assets "constexpr const char* ${asset} = R\"asset(${${asset}})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/page_assets.inc CONTENT "@page_assets@" @ONLY)
