# An archive that runs wherever it is unpacked: the program, and every library that it takes from the environment.
set_target_properties(watchword PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS watchword RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
install(
  RUNTIME_DEPENDENCY_SET libraries
  DESTINATION lib
  DIRECTORIES ${CMAKE_PREFIX_PATH}/lib
  POST_EXCLUDE_REGEXES "^(/usr)?/lib")
install(FILES LICENSE README.md watchword.example.yml DESTINATION share/watchword)
install(DIRECTORY docs DESTINATION share/watchword)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME watchword-${PROJECT_VERSION}-linux-x86_64)
include(CPack)
