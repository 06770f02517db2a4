# The declared settings, their reader, and the store that other modules subscribe to.
watchword_module(COLD EXPOSES nlohmann_json::nlohmann_json LIBRARIES yaml-cpp::yaml-cpp PkgConfig::SODIUM)
