# Compiles the page's template, style and script into the program, as generated/page_assets.inc.

function(append_file variable path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  set(${variable} "${${variable}}${text}" PARENT_SCOPE)
endfunction()

append_file(page_template ${CMAKE_CURRENT_LIST_DIR}/page.html)
set(page_style "")
set(page_script "")
set(page_library "")

set(page_assets "")
foreach(asset page_template page_style page_library page_script)
  string(APPEND page_assets "constexpr const char* ${asset} = R\"asset(${${asset}})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/page_assets.inc CONTENT "@page_assets@" @ONLY)
set_source_files_properties(report/page.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
