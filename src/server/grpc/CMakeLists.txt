# Speech over gRPC.
pkg_check_modules(GRPC REQUIRED IMPORTED_TARGET grpc++>=1.80 protobuf)
# Its -pthread would keep the precompiled headers from being used. Without NDEBUG, Abseil's headers call functions that
# its released library lacks.
set_target_properties(PkgConfig::GRPC PROPERTIES INTERFACE_COMPILE_OPTIONS "-DPROTOBUF_USE_DLLS;-DNDEBUG")
find_library(GRPC_REFLECTION grpc++_reflection REQUIRED)
find_program(PROTOC protoc REQUIRED)
find_program(GRPC_PLUGIN grpc_cpp_plugin REQUIRED)

set(protos ${PROJECT_SOURCE_DIR}/proto)
set(generated ${CMAKE_BINARY_DIR}/proto)
set(stem watchword/speech/v1/speech)
set(outputs .pb.h .pb.cc .grpc.pb.h .grpc.pb.cc)
list(TRANSFORM outputs PREPEND ${generated}/${stem})

# One unit for both generated sources, so that their headers are parsed once.
file(CONFIGURE OUTPUT ${generated}/speech.cpp CONTENT "#include <${stem}.pb.cc>\n#include <${stem}.grpc.pb.cc>\n")
add_custom_command(
  OUTPUT ${outputs}
  COMMAND ${PROTOC} -I${protos} --cpp_out=${generated} --grpc_out=${generated} --plugin=protoc-gen-grpc=${GRPC_PLUGIN}
          ${stem}.proto
  DEPENDS ${protos}/${stem}.proto
  COMMENT "Generating the gRPC code")
add_custom_target(proto_sources DEPENDS ${outputs})

add_library(proto STATIC ${generated}/speech.cpp)
add_dependencies(proto proto_sources)
set_target_properties(proto PROPERTIES UNITY_BUILD OFF)
target_include_directories(proto SYSTEM PUBLIC ${generated})
target_link_libraries(proto PUBLIC PkgConfig::GRPC)
install(DIRECTORY ${protos} DESTINATION share/watchword)

watchword_module(LIBRARIES proto ${GRPC_REFLECTION})
