#pragma once

#include "speech/speakers/speaker_model.hpp"

namespace watchword::speech {

/// Pieces of speech that are taken for one voice.
class VoiceCluster {
 public:
  VoiceCluster() = default;
  VoiceCluster(Voiceprint print, float seconds);

  void add(const VoiceCluster& other);

  float seconds() const { return seconds_; }

  /// How alike one's pieces are to the other's, beside how alike each one's are among themselves. It is near 1 for one
  /// voice, however short the pieces or poor the line.
  float likeness(const VoiceCluster& other) const;

 private:
  void measure();

  std::vector<float> sum_;  ///< Of the voiceprints, each times its seconds.
  float seconds_ = 0;
  float squared_seconds_ = 0;
  float coherence_ = 1;  ///< The mean product of two of its voiceprints.
};

/// Above this likeness, two clusters are one speaker.
inline constexpr float same_speaker = 0.63F;

/// A speaker, from 0, for each cluster. `count` is how many there are, or zero to find that out.
std::vector<int> group_voices(std::vector<VoiceCluster> clusters, int count);

}  // namespace watchword::speech
