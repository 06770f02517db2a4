watchword_module(whisper USES infer LIBRARIES nlohmann_json::nlohmann_json)
