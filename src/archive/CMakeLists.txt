watchword_module(archive THREADED USES sched media store LIBRARIES PkgConfig::ZLIB)
