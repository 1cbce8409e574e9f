file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS */*.cpp)
add_library(flamediff_library STATIC ${library_sources})
# Each directory is compiled as one unit: a third of the time, mostly by expanding fmt only once.
option(FLAMEDIFF_UNITY "Compile each directory as one unit" ON)
set_target_properties(flamediff_library PROPERTIES UNITY_BUILD ${FLAMEDIFF_UNITY} UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS library_sources)
  cmake_path(GET source PARENT_PATH directory)
  cmake_path(GET directory FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_include_directories(flamediff_library PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(flamediff_library PUBLIC flamediff_dependencies PRIVATE flamediff_templates)
target_compile_definitions(flamediff_library PRIVATE FLAMEDIFF_VERSION="${PROJECT_VERSION}")

add_executable(flamediff main.cpp)
target_link_libraries(flamediff PRIVATE flamediff_library)
set_target_properties(flamediff PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(FLAMEDIFF_STATIC)
  target_link_options(flamediff PRIVATE -static -Wl,--gc-sections)
endif()

foreach(target IN ITEMS flamediff_library flamediff)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
    -Wno-missing-field-initializers -ffunction-sections -fdata-sections -fsigned-char
    $<$<BOOL:${FLAMEDIFF_WERROR}>:-Werror>)
endforeach()
