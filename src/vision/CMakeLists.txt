# From frames to tracks and events, with no threads and no I/O.
watchword_module(LIBRARIES opencv_core opencv_imgproc nlohmann_json::nlohmann_json)
