#pragma once

#include "media/ffmpeg.hpp"
#include "media/packet.hpp"

/// Private to this module: how a stored picture is to be shown, by its display matrix and its pixels' shape.
namespace watchword::media {

/// The steps that make a picture upright, in this order.
struct Orientation {
  bool transpose = false;
  bool flip_x = false;
  bool flip_y = false;

  bool operator==(const Orientation&) const = default;
};

Orientation orientation_of(const AVFrame& frame);
Orientation orientation_of(const AVCodecParameters& parameters);

/// A copy whose display matrix turns the picture further, clockwise by a multiple of 90 degrees.
ParametersHandle rotated(const AVCodecParameters& parameters, int degrees);

/// The size with square pixels. One side grows, as in browsers, so no detail is lost. An absurd shape is ignored.
Size with_square_pixels(Size stored, AVRational pixel_shape);

/// Decodes a keyframe to fill in the size and the pixels' shape, where the container has not told them.
void measure_picture(AVCodecParameters& parameters, const AVPacket& keyframe);

std::shared_ptr<const VideoFormat> make_format(ParametersHandle parameters, std::string codec_string = {});

}  // namespace watchword::media
