watchword_module(access THREADED USES sched store LIBRARIES PkgConfig::SODIUM PkgConfig::UTF8PROC)
