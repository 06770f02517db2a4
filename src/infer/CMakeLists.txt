# Models: the registry, their files and downloads, and running them in ONNX Runtime.
watchword_module(LIBRARIES onnxruntime PkgConfig::PROTOBUF PkgConfig::SODIUM nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# At -O2, GCC leaves the loops over a model's weights unvectorised.
target_compile_options(infer PRIVATE "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-fvect-cost-model=dynamic>")
