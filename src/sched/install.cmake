# Installs what find_package(Watchword COMPONENTS sched) needs.
include(CMakePackageConfigHelpers)
set(place lib/cmake/Watchword)

file(GLOB headers *.hpp)
list(FILTER headers EXCLUDE REGEX "/(testing|simulation)\\.hpp$")
install(FILES ${headers} DESTINATION include/watchword/sched)
install(TARGETS sched EXPORT sched ARCHIVE DESTINATION lib INCLUDES DESTINATION include/watchword)
install(EXPORT sched NAMESPACE Watchword:: DESTINATION ${place})

configure_package_config_file(WatchwordConfig.cmake.in WatchwordConfig.cmake INSTALL_DESTINATION ${place})
write_basic_package_version_file(WatchwordConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/WatchwordConfig.cmake ${PROJECT_BINARY_DIR}/WatchwordConfigVersion.cmake
        DESTINATION ${place})
