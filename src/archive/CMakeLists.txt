# Footage: its file format, recording, the disk budget and clips.
watchword_module(THREADED LIBRARIES PkgConfig::ZLIB)
