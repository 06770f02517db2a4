watchword_module(base LIBRARIES spdlog::spdlog PkgConfig::SODIUM)
