watchword_module(alerts USES camera LIBRARIES CURL::libcurl PkgConfig::SODIUM mosquitto)
