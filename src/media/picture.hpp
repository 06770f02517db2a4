#pragma once

#include <opencv2/core/mat.hpp>

#include "base/error.hpp"
#include "media/ffmpeg.hpp"
#include "media/frame.hpp"

namespace watchword::media {

// Private to this module.

/// Gives whatever a decoder made the one layout that Frame has, upright and with square pixels. The usual camera
/// picture is not copied.
Result<Frame> to_upright_frame(FrameHandle decoded, SwsContext& scaler);

/// For an encoder. It points into the frame, which must outlive it.
FrameHandle borrow_picture(const Frame& frame);

/// Owns its pixels.
Frame frame_of_planes(std::array<cv::Mat, 3> planes);

/// Shares the plane's pixels, which must not be written to.
cv::Mat view_of(const Plane& plane);

}  // namespace watchword::media
