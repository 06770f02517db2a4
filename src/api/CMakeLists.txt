watchword_module(api USES camera LIBRARIES boost prometheus PkgConfig::SODIUM)
