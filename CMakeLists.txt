cmake_minimum_required(VERSION 3.29)
project(Watchword VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra -Wshadow=local -Wno-missing-field-initializers)
add_link_options(LINKER:--as-needed)

enable_testing()
include(cmake/dependencies.cmake)
include(cmake/module.cmake)

foreach(module base sched media infer vision store config camera api app)
  add_subdirectory(src/${module})
endforeach()
add_subdirectory(bench)
