# Speech to text as a service: admission, voice detection, windows, live streams, speakers and subtitles.
watchword_module(THREADED EXPOSES nlohmann_json::nlohmann_json LIBRARIES silero opencv_core)

set(script ${PROJECT_SOURCE_DIR}/cmake/voice_model.cmake)
find_program(PYTHON python REQUIRED)
add_custom_command(
  OUTPUT silero.cpp
  COMMAND ${CMAKE_COMMAND} -DPYTHON=${PYTHON} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/silero.cpp -P ${script}
  DEPENDS ${script}
  COMMENT "Getting the voice detector")

add_library(silero STATIC ${CMAKE_CURRENT_BINARY_DIR}/silero.cpp)
set_target_properties(silero PROPERTIES UNITY_BUILD OFF)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LICENSE.silero-vad DESTINATION share/watchword)
