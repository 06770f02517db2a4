watchword_module(vision USES media infer LIBRARIES opencv_core opencv_imgproc opencv_video nlohmann_json::nlohmann_json)
