# What the conda package and the archive both hold.
set_target_properties(watchword PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(FILES CHANGELOG.md LICENSE README.md watchword.example.yml DESTINATION share/watchword)
install(DIRECTORY docs deploy DESTINATION share/watchword)
foreach(embedded hls.js openapi-fetch preact)
  install(FILES web/node_modules/${embedded}/LICENSE DESTINATION share/watchword RENAME LICENSE.${embedded})
endforeach()
install(FILES packaging/completions/watchword.bash DESTINATION share/bash-completion/completions RENAME watchword)
install(FILES packaging/completions/watchword.zsh DESTINATION share/zsh/site-functions RENAME _watchword)
install(FILES packaging/completions/watchword.fish DESTINATION share/fish/vendor_completions.d)

option(WATCHWORD_BUNDLE_LIBRARIES "Install the libraries too, as the archive needs" ON)
if(NOT WATCHWORD_BUNDLE_LIBRARIES)
  install(TARGETS watchword DESTINATION bin)
  return()
endif()

# An archive that runs wherever it is unpacked: the program, and every library that it takes from the environment.
if(POLICY CMP0207)
  install(CODE "cmake_policy(SET CMP0207 NEW)")
endif()
install(TARGETS watchword RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
file(REAL_PATH ${sqlite3_LIBRARY} sqlite_file)
add_library(sqlite SHARED IMPORTED)
set_target_properties(sqlite PROPERTIES IMPORTED_LOCATION ${sqlite_file})
install(IMPORTED_RUNTIME_ARTIFACTS sqlite RUNTIME_DEPENDENCY_SET libraries DESTINATION lib)
install(
  RUNTIME_DEPENDENCY_SET libraries
  DESTINATION lib
  DIRECTORIES ${CMAKE_PREFIX_PATH}/lib
  PRE_EXCLUDE_REGEXES "^/"
  POST_EXCLUDE_REGEXES "^(/usr)?/lib")

# conda-forge's SQLiteCpp names SQLite by its full path. The copy gets a relative one, padded to the same length.
cmake_path(GET sqlite_file FILENAME sqlite_name)
string(LENGTH ${sqlite3_LIBRARY} length)
string(LENGTH "$ORIGIN/${sqlite_name}" shortest)
math(EXPR padding "${length} - ${shortest}")
string(REPEAT / ${padding} slashes)
install(CODE "execute_process(
  COMMAND sed -i --follow-symlinks [[s|${sqlite3_LIBRARY}|$ORIGIN${slashes}/${sqlite_name}|]]
          \"\${CMAKE_INSTALL_PREFIX}/lib/libSQLiteCpp.so.0\" COMMAND_ERROR_IS_FATAL ANY)")

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME watchword-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
