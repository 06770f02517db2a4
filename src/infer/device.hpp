#pragma once

#include <cstdint>

#include "base/error.hpp"

namespace watchword::infer {

enum class Device : std::uint8_t { cpu, cuda };

/// For the detectors and speech encoders that load from now on. Fails, with the cause, if the device cannot be had.
Result<> choose_device(Device device);
Device chosen_device();

}  // namespace watchword::infer
