#pragma once

#include "events/traits.hpp"
#include "store/database.hpp"

namespace watchword::store {

struct DescribedTrack {
  events::Event end;  ///< Stored, and with its summary.
  events::Appearance appearance;
};

/// Keeps what tracks are searched by. A track is in the backlog from the commit of its end until it is added here.
/// Safe on many threads; every call may block.
class TrackIndex {
 public:
  /// For this long, a track with crops is left to the node that has them.
  static constexpr std::chrono::seconds crop_patience{60};

  explicit TrackIndex(const Database& database) : database_(database) {}

  /// The newest ends that are due, with their summaries and thumbnails.
  Result<std::vector<events::Event>> backlog(int limit) const;

  /// Passes over those that are described already, or gone.
  Result<> add(std::span<const DescribedTrack> tracks) const;

 private:
  const Database& database_;
};

}  // namespace watchword::store
