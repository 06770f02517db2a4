#pragma once

#include <atomic>
#include <functional>

#include "vision/detect/detector.hpp"

/// Helpers for unit tests only.
namespace watchword::testing {

/// Finds nothing, and lets a test act while a search is in flight.
class ScriptedDetector final : public vision::Detector {
 public:
  vision::DetectorTraits traits() const override { return {{128, 128}, true, slow}; }
  const std::vector<std::string>& labels() const override { return known_labels; }

  Result<std::vector<vision::Detection>> detect(const media::Frame& /*frame*/,
                                                std::span<const vision::Region> /*regions*/, float /*min_score*/,
                                                std::stop_token /*stop*/) const override {
    ++searches;
    if (meanwhile) meanwhile();
    return {};
  }

  bool slow = false;
  std::vector<std::string> known_labels{"person"};
  std::function<void()> meanwhile;
  mutable std::atomic<int> searches = 0;
};

}  // namespace watchword::testing
