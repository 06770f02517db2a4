#pragma once

#include <functional>
#include <string>

#include "media/frame.hpp"

namespace watchword::media {

/// Hides parts of pictures.
struct Painter {
  std::string name;  ///< The same for painters that hide the same. Empty for one that hides nothing.
  std::function<Frame(const Frame&)> paint;

  bool hides() const { return !name.empty(); }
};

}  // namespace watchword::media
