cmake_minimum_required(VERSION 4.4)
project(flamediff VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Differential flame graphs that tell real changes from noise")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "flamediff requires GCC 16 or later; found ${CMAKE_CXX_COMPILER_VERSION}")
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(BUILD_TESTING "Build the tests" ON)
option(FLAMEDIFF_WERROR "Treat warnings in src/ as errors" OFF)
option(FLAMEDIFF_FUZZ "Build the libFuzzer targets (Clang only)" OFF)
# Loading shared libraries would take a fifth of a small diff's time.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  option(FLAMEDIFF_STATIC "Link the program statically" OFF)
else()
  option(FLAMEDIFF_STATIC "Link the program statically" ON)
endif()

include(cmake/dependencies.cmake)
add_subdirectory(templates)
add_subdirectory(src)
include(cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FLAMEDIFF_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
