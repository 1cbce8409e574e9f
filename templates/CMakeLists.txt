find_program(ESBUILD esbuild REQUIRED)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS *.js)

# Every picture carries its script inline, and a standalone SVG cannot load modules.
foreach(bundle IN ITEMS viewer classic)
  add_custom_command(
    OUTPUT ${bundle}.js
    COMMAND ${ESBUILD} ${CMAKE_CURRENT_SOURCE_DIR}/${bundle}/main.js --bundle --minify --format=iife
            --target=es2022 --charset=ascii --log-level=warning --outfile=${bundle}.js
    DEPENDS ${modules}
    VERBATIM)
endforeach()

# NAME=PATH for each constant in flamediff/svg/templates.h.
set(embedded_files
    kDiffSvg=${CMAKE_CURRENT_SOURCE_DIR}/diff.svg
    kDiffCss=${CMAKE_CURRENT_SOURCE_DIR}/diff.css
    kDiffScript=${CMAKE_CURRENT_BINARY_DIR}/viewer.js
    kPageHtml=${CMAKE_CURRENT_SOURCE_DIR}/page.html
    kSuiteCss=${CMAKE_CURRENT_SOURCE_DIR}/suite.css
    kClassicSvg=${CMAKE_CURRENT_SOURCE_DIR}/classic/classic.svg
    kClassicCss=${CMAKE_CURRENT_SOURCE_DIR}/classic/classic.css
    kClassicScript=${CMAKE_CURRENT_BINARY_DIR}/classic.js)
list(TRANSFORM embedded_files REPLACE "^[A-Za-z]+=(.+)" "\\1" OUTPUT_VARIABLE embedded_paths)

add_custom_command(
  OUTPUT templates.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=templates.cpp "-DFILES=${embedded_files}"
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
add_library(flamediff_templates STATIC ${CMAKE_CURRENT_BINARY_DIR}/templates.cpp)
target_include_directories(flamediff_templates PRIVATE ${PROJECT_SOURCE_DIR}/include)
