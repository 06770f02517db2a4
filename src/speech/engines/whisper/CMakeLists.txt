# Whisper, as one engine behind speech's Recognizer.
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
watchword_module(LIBRARIES nlohmann_json::nlohmann_json opencv_core PkgConfig::ZLIB)
