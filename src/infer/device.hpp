#pragma once

#include <cstdint>

#include "base/error.hpp"

namespace watchword::infer {

enum class Device : std::uint8_t { cpu, cuda };

/// Fails, with the cause, if the device cannot be had. A model that loads on it would only seem damaged.
Result<> check_device(Device device);

}  // namespace watchword::infer
