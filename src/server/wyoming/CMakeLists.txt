# Speech over Home Assistant's Wyoming protocol.
watchword_module(LIBRARIES boost)
