# HTTP and WebSocket connections. Nothing here knows a route.
watchword_module(EXPOSES nlohmann_json::nlohmann_json LIBRARIES boost OpenSSL::SSL)
