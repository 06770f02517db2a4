watchword_module(wyoming USES base sched LIBRARIES boost nlohmann_json::nlohmann_json)
