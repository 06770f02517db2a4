# Turns a camera's sound into speech and watchword events.
watchword_module(THREADED TEST_LIBRARIES PkgConfig::FFMPEG)
