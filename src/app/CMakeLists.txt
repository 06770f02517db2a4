watchword_module(app USES api LIBRARIES CLI11::CLI11 indicators)
