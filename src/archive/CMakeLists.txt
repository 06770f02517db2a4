# Footage: its file format, recording, the disk budget, clips and the parts of exports.
watchword_module(THREADED LIBRARIES PkgConfig::ZLIB OpenSSL::Crypto)
