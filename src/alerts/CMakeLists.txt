# Rules on events, and the ways to deliver what they raise.
watchword_module(LIBRARIES PkgConfig::SODIUM mosquitto)
