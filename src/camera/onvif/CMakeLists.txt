# Finds and steers cameras over ONVIF.
watchword_module(LIBRARIES CURL::libcurl OpenSSL::Crypto pugixml)
