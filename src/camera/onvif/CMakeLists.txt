# Finds and steers cameras over ONVIF.
watchword_module(LIBRARIES OpenSSL::Crypto pugixml)
