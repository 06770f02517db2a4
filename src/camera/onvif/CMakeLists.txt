# Finds and steers cameras over ONVIF.
watchword_module(COLD LIBRARIES OpenSSL::Crypto pugixml)
