watchword_module(base LIBRARIES spdlog::spdlog PkgConfig::SODIUM PkgConfig::UTF8PROC OpenSSL::SSL)
