watchword_module(store THREADED USES base sched nlohmann_json::nlohmann_json LIBRARIES sqlitecpp pqxx
                 TEST_LIBRARIES sqlitecpp)
