watchword_module(vision USES media infer LIBRARIES opencv_core opencv_imgproc nlohmann_json::nlohmann_json)
