# The standard headers take most of a file's compile time, so all modules share one precompiled set.
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(precompiled OBJECT ${CMAKE_BINARY_DIR}/precompiled.cpp)
target_link_libraries(precompiled PRIVATE Threads::Threads)
target_precompile_headers(
  precompiled PRIVATE <algorithm> <array> <chrono> <cmath> <condition_variable> <deque> <expected> <filesystem>
  <format> <fstream> <functional> <map> <memory> <mutex> <optional> <ranges> <span> <string> <thread>
  <unordered_map> <vector> <nlohmann/json.hpp>)
target_link_libraries(precompiled PUBLIC nlohmann_json::nlohmann_json)
include_directories(SYSTEM $<TARGET_PROPERTY:precompiled,INTERFACE_INCLUDE_DIRECTORIES>)

# Clang reads only what a file uses from the set, so more headers cost it nothing.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_link_libraries(precompiled PUBLIC GTest::gmock)
  target_precompile_headers(precompiled PRIVATE <future> <random> <gmock/gmock.h>)
endif()

add_custom_target(unit_tests)
add_custom_target(thread_tests)

# Adds the folders that src/layers.txt lists. A module's target is its path, with _ for /.
function(watchword_add_modules)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/layers.txt)
  file(STRINGS src/layers.txt layers REGEX "^[^#]")
  list(TRANSFORM layers REPLACE ":.*" "" OUTPUT_VARIABLE folders)
  foreach(folder layer IN ZIP_LISTS folders layers)
    string(REPLACE / _ layer ${layer})
    string(REGEX MATCHALL "[a-z_]+" uses ${layer})
    list(POP_FRONT uses name)
    add_subdirectory(src/${folder})
  endforeach()
endfunction()

# watchword_module([THREADED] [COLD] [EXPOSES target...] [LIBRARIES target...] [TEST_LIBRARIES target...])
#
# Makes a library of the folder's sources, and NAME_test of its *_test.cpp files.
# EXPOSES names the libraries that its headers include. A THREADED module's tests also run under ThreadSanitizer.
# A COLD module has no hot loop, and is optimised less so that it compiles sooner.
# A module is compiled as one unit, so file-local names must differ within a module.
function(watchword_module)
  cmake_parse_arguments(PARSE_ARGV 0 module "THREADED;COLD" "" "EXPOSES;LIBRARIES;TEST_LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  foreach(other ${folders})
    if(other MATCHES "^${folder}/")
      list(FILTER sources EXCLUDE REGEX "/src/${other}/")
    endif()
  endforeach()
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cpp$")

  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PUBLIC Threads::Threads ${uses} ${module_EXPOSES} PRIVATE ${module_LIBRARIES})
  target_precompile_headers(${name} REUSE_FROM precompiled)
  if(module_COLD)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
      # -O2 implies these, and the precompiled headers must agree on them.
      target_compile_options(${name} PRIVATE "$<$<CONFIG:Release>:-munroll-only-small-loops;-mvzeroupper>")
    endif()
  endif()

  if(tests AND BUILD_TESTING)
    add_executable(${name}_test EXCLUDE_FROM_ALL ${tests})
    target_link_libraries(${name}_test PRIVATE ${name} GTest::gmock_main ${module_TEST_LIBRARIES})
    target_compile_definitions(${name}_test PRIVATE WATCHWORD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_precompile_headers(${name}_test REUSE_FROM precompiled)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    add_dependencies(unit_tests ${name}_test)
    if(module_THREADED)
      set_tests_properties(${name} PROPERTIES LABELS threads)
      add_dependencies(thread_tests ${name}_test)
    endif()
  endif()
endfunction()
