# Small tools that know nothing of cameras or speech: errors, time, text, geometry, URLs, HTTP calls and the log.
watchword_module(
  EXPOSES nlohmann_json::nlohmann_json
  LIBRARIES boost_url CURL::libcurl spdlog::spdlog PkgConfig::SODIUM PkgConfig::UTF8PROC OpenSSL::SSL)
