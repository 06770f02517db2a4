# Every HTTP route, each declared once, and the built viewer.
watchword_module(LIBRARIES assets prometheus)

# As one unit this module would take minutes, so each folder is one.
set_target_properties(server_routes PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources server_routes SOURCES)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

set(web ${PROJECT_SOURCE_DIR}/web)
set(viewer ${CMAKE_CURRENT_BINARY_DIR}/viewer)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS ${web}/src/* ${web}/public/* ${web}/icons.ts)
list(FILTER viewer_sources EXCLUDE REGEX "schema\\.d\\.ts$") # It is generated from the built server.

add_custom_command(
  OUTPUT ${web}/node_modules/.package-lock.json
  COMMAND npm ci --no-audit --no-fund --no-update-notifier --loglevel=error
  DEPENDS ${web}/package-lock.json
  WORKING_DIRECTORY ${web}
  COMMENT "Installing the viewer's packages")
add_custom_command(
  OUTPUT assets.cpp
  COMMAND npm run --silent build -- --outDir ${viewer} --emptyOutDir --logLevel warn
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${viewer} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/assets.cpp -P ${embed}
  DEPENDS ${web}/node_modules/.package-lock.json ${web}/index.html ${web}/vite.config.ts ${viewer_sources} ${embed}
  WORKING_DIRECTORY ${web}
  COMMENT "Building the viewer")

add_custom_target(viewer_packages DEPENDS ${web}/node_modules/.package-lock.json)
add_library(assets STATIC ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
target_include_directories(assets PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(assets viewer_packages)
set_target_properties(assets PROPERTIES UNITY_BUILD OFF)
