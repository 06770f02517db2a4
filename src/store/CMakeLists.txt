# Rows for events, tracks, recordings and settings, in SQLite or PostgreSQL.
watchword_module(THREADED EXPOSES nlohmann_json::nlohmann_json LIBRARIES sqlitecpp pqxx TEST_LIBRARIES sqlitecpp)
