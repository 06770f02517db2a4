# Rules on events, and the ways to deliver what they raise.
watchword_module(LIBRARIES CURL::libcurl PkgConfig::SODIUM mosquitto)
