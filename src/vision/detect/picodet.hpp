#pragma once

#include <memory>

#include "infer/session.hpp"
#include "vision/detect/detector.hpp"

/// PP-PicoDet, exported without post-processing. For each of four grids it gives class scores, [1, cells, classes], and
/// then for each grid the odds of the distances from a cell to a box's four sides, [1, cells, 4 * 8].
namespace watchword::vision {

bool is_picodet(const infer::Session& session, media::Size input);

/// `session` must have passed is_picodet().
std::shared_ptr<const Detector> make_picodet(infer::Session session, media::Size input);

}  // namespace watchword::vision
