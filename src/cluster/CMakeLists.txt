watchword_module(cluster USES access governor LIBRARIES CURL::libcurl OpenSSL::Crypto)
