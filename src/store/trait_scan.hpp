#pragma once

#include "store/page_position.hpp"
#include "store/search.hpp"
#include "store/track_search.hpp"

namespace watchword::store {

/// Private to this module: reads the indexes of `track_traits` backwards. They hold all that is searched by, so any mix
/// of filters costs the same for each track that is looked at. No other camera's tracks bear on the result.
class TraitScan {
 public:
  struct Hit {
    Position place;
    events::Trail trail;  ///< Only if it was asked for, or the query has an area.
  };

  struct Hits {
    std::vector<Hit> hits;         ///< Newest first.
    std::optional<Position> next;  ///< Set if more may lie before it.
  };

  /// Empty `labels` stand for all.
  TraitScan(Transaction& sql, const TrackQuery& query, const Search& words, std::vector<std::string> labels = {});

  /// Stops at `count` hits, or when it has looked at 100,000 tracks.
  Hits newest(Position before, std::size_t count, bool with_trails = false) const;

  /// Among a million tracks, the `count` whose tones are nearest. It does not heed the words.
  std::vector<Hit> nearest(Position before, std::span<const Value> tones, std::size_t count) const;

 private:
  /// The place of the track, or the speech, that lies so many back. Empty if the range ends sooner.
  std::optional<Position> reach(const std::string& camera, Position before, std::int64_t tracks) const;
  std::optional<Position> reach_of_words(const std::string& camera, Position before, std::int64_t utterances) const;

  Statement select(const std::string& camera, Position from, Position before, bool with_trails) const;
  void narrow(Statement& statement) const;
  std::vector<Hit> read(const Statement& statement) const;
  bool misses_area(const Hit& hit) const { return query_.area && !hit.trail.enters(*query_.area); }

  Transaction& sql_;
  const TrackQuery& query_;
  const Search& words_;
  const std::vector<std::string> labels_;
  const std::set<std::string> cameras_;
  const Position oldest_;
  const std::string term_;
};

/// One empty name stands for all.
inline std::set<std::string> cameras_of(const EventQuery& query) {
  return query.among && query.camera.empty() ? *query.among : std::set{query.camera};
}

inline constexpr std::array<std::string_view, 6> tone_columns{"upper_l", "upper_a", "upper_b",
                                                              "lower_l", "lower_a", "lower_b"};

}  // namespace watchword::store
