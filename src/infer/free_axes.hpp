#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace watchword::infer {

/// For each input or output by name, the axes whose length may vary.
using FreeAxes = std::map<std::string, std::set<int>, std::less<>>;

/// The content of an ONNX file with those axes made symbolic, and without the inner shapes that were recorded for
/// the old lengths. Its operators may still assume those lengths: only a run at another size tells.
Result<std::string> with_free_axes(std::string_view model, const FreeAxes& axes);

}  // namespace watchword::infer
