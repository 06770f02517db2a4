# Reading, timing, decoding, encoding and remuxing video and sound.
watchword_module(LIBRARIES PkgConfig::FFMPEG PkgConfig::TURBOJPEG opencv_core opencv_imgproc)
