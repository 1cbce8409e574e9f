# Every library is one of Debian's packages, which scripts/install-packages lists.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(cxxopts REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8cpp/utf8.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

add_library(flamediff_dependencies INTERFACE)
target_include_directories(flamediff_dependencies SYSTEM INTERFACE
  ${XXHASH_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(flamediff_dependencies INTERFACE
  Threads::Threads cxxopts::cxxopts Boost::headers
  $<IF:$<BOOL:${FLAMEDIFF_STATIC}>,fmt::fmt-header-only,fmt::fmt>)  # Debian has no static fmt.

# These packages' own CMake files, where they have any, offer only the shared library.
foreach(name IN ITEMS pugixml re2 boost_json z deflate zstd)
  if(FLAMEDIFF_STATIC)
    find_library(${name}_LIBRARY lib${name}.a REQUIRED)
  else()
    find_library(${name}_LIBRARY ${name} REQUIRED)
  endif()
  target_link_libraries(flamediff_dependencies INTERFACE ${${name}_LIBRARY})
endforeach()
