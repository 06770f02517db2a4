# Events and tracks, the types in which all higher modules speak of what was seen and heard.
watchword_module(EXPOSES nlohmann_json::nlohmann_json)
