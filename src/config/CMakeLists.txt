watchword_module(config USES vision nlohmann_json::nlohmann_json LIBRARIES yaml-cpp::yaml-cpp)
