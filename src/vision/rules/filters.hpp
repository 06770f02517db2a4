#pragma once

#include <string>

#include "config/settings/vision.hpp"

namespace watchword::vision {

/// For the labels of a zone or a line, where none means all.
bool takes_label(const std::vector<std::string>& labels, const std::string& label);

/// Whether a detection fits its label's size, score and masks. A label with no filter always does.
bool passes_filters(const config::Vision& settings, const std::string& label, const Box& box, float score);

/// Whether a user has dismissed a thing with this label and about this box. It holds only for a track that has not
/// travelled, which is for the caller to know.
bool is_dismissed(const config::Vision& settings, const std::string& label, const Box& box);

}  // namespace watchword::vision
