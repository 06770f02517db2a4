# Rules on visits, events and health, and the ways to deliver what they raise.
watchword_module(COLD LIBRARIES PkgConfig::SODIUM OpenSSL::Crypto mosquitto)
