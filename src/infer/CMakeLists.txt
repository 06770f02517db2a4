watchword_module(infer USES base LIBRARIES onnxruntime CURL::libcurl PkgConfig::SODIUM nlohmann_json::nlohmann_json)
