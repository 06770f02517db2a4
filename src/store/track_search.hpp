#pragma once

#include "events/traits.hpp"
#include "store/database.hpp"

namespace watchword::store {

/// Empty fields match everything. The times go by a track's end, and `text` by what was said while it was in view.
struct TrackQuery : EventQuery {
  std::optional<events::Colour> colour;
  std::optional<events::TrackSize> size;
  std::optional<events::Heading> direction;
  std::optional<double> min_stay;  ///< In seconds.
  std::optional<double> max_stay;
  std::optional<Box> area;                 ///< That its foot entered.
  std::optional<std::int64_t> similar_to;  ///< A track's id.
};

struct FoundTrack {
  events::Event end;       ///< With its summary.
  std::int64_t visit = 0;  ///< Zero for none.
  std::vector<events::Colour> colours;
  std::optional<float> similarity;
};

struct TrackPage {
  std::vector<FoundTrack> tracks;      ///< Newest first, or likeliest first.
  std::string next;                    ///< Empty on the last page. A page before that may be short.
  std::optional<FoundTrack> original;  ///< The one that they are similar to.
  bool describing = false;             ///< Some of these cameras' tracks cannot be found by their traits yet.
};

struct TrackTrails {
  std::vector<events::Trail> trails;  ///< Newest first.
  std::optional<UtcTime> since;       ///< Set if older ones were left out.
};

/// Searches finished tracks. Each call looks at a bounded number. Safe on many threads; every call may block.
class TrackSearch {
 public:
  static constexpr std::size_t most_trails = 10'000;

  explicit TrackSearch(const Database& database) : database_(database) {}

  Result<TrackPage> find(const TrackQuery& query) const;
  Result<TrackTrails> trails(const TrackQuery& query) const;

 private:
  const Database& database_;
};

}  // namespace watchword::store
