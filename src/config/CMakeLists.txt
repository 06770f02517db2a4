watchword_module(config USES base nlohmann_json::nlohmann_json LIBRARIES yaml-cpp::yaml-cpp PkgConfig::SODIUM)
