# The commands, which build the other modules in order.
watchword_module(COLD LIBRARIES CLI11::CLI11)

add_executable(watchword main.cpp)
target_link_libraries(watchword PRIVATE app)
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize) # The sanitizers have their own allocators.
  target_link_libraries(watchword PRIVATE jemalloc)
endif()
set_target_properties(watchword PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
