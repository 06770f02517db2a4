# Models: the registry, their files and downloads, and running them in ONNX Runtime.
watchword_module(LIBRARIES onnxruntime PkgConfig::PROTOBUF PkgConfig::SODIUM nlohmann_json::nlohmann_json)
