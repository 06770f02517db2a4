watchword_module(onvif USES base)
