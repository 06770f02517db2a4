#pragma once

// Private to this module.

#include <deque>

#include "media/sound_clock.hpp"
#include "media/sound_track.hpp"
#include "media/source.hpp"

namespace watchword::media {

/// The sound of a source that has no picture, as packets of PCM on the host's clock. None is given before its time.
class SoundFeed {
 public:
  SoundFeed(Demuxer& demuxer, std::stop_token stop);

  /// As Source::read_sound().
  Result<> read(const Source::Listener& listener);

  std::string codec() const { return track_.codec(); }

 private:
  struct Held {
    Duration position;
    std::vector<float> samples;
  };

  void give_held(const Source::Listener& listener);

  Demuxer& demuxer_;
  std::stop_token stop_;
  SoundTrack track_;
  SoundClock clock_;
  std::shared_ptr<const SoundFormat> format_;
  std::deque<Held> held_;  ///< Until the clock is anchored, which bounds it.
  bool begun_ = false;
};

}  // namespace watchword::media
