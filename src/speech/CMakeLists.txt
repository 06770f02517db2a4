watchword_module(speech THREADED USES sched media infer nlohmann_json::nlohmann_json)
