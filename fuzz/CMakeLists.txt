# A fuzzer compiles just its parser, where that can stand apart from its module.
function(watchword_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE base nlohmann_json::nlohmann_json PkgConfig::ZLIB)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_custom_target(fuzzers)
watchword_fuzzer(multipart)
watchword_fuzzer(wyoming server/wyoming/framing.cpp)
watchword_fuzzer(safetensors)
target_link_libraries(fuzz_safetensors PRIVATE infer)
watchword_fuzzer(range server/http/byte_range.cpp)
watchword_fuzzer(mp4 archive/format/file.cpp archive/format/footage_file.cpp archive/format/fragments.cpp
                 archive/format/sample_table.cpp)
watchword_fuzzer(onnx infer/free_axes.cpp)
target_link_libraries(fuzz_onnx PRIVATE PkgConfig::PROTOBUF)
