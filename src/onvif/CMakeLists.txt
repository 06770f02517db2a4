watchword_module(onvif USES base sched LIBRARIES CURL::libcurl OpenSSL::Crypto pugixml)
