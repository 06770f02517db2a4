pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
watchword_module(whisper USES infer sched LIBRARIES nlohmann_json::nlohmann_json opencv_core PkgConfig::ZLIB)
