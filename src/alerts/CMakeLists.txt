# Rules on events, and the ways to deliver what they raise.
watchword_module(COLD LIBRARIES PkgConfig::SODIUM mosquitto)
