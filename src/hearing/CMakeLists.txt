watchword_module(hearing THREADED USES speech store TEST_LIBRARIES PkgConfig::FFMPEG)
