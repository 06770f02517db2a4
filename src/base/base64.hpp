#pragma once

#include <string>

namespace watchword {

std::string to_base64(std::string_view bytes);

}  // namespace watchword
