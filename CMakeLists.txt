cmake_minimum_required(VERSION 3.29)
file(STRINGS src/base/version.hpp version REGEX "version = ")
string(REGEX MATCH "[0-9]+[0-9.]+" version "${version}")
project(Watchword VERSION ${version} LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local>)
# With a time in the precompiled header, ccache would miss whenever a build folder is made again.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # So that text and arithmetic give the same results as on x86-64.
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()
add_link_options(LINKER:--as-needed)

enable_testing()
include(cmake/dependencies.cmake)
include(cmake/module.cmake)

watchword_add_modules()
add_subdirectory(bench)
add_subdirectory(fuzz fuzz_targets) # build/fuzz belongs to the preset of that name.
include(cmake/package.cmake)
