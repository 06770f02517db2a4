watchword_module(media USES base LIBRARIES PkgConfig::FFMPEG PkgConfig::TURBOJPEG opencv_core opencv_imgproc)
