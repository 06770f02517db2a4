#pragma once

#include "speech/speakers/pieces.hpp"

namespace watchword::speech {

struct KnownVoice {
  std::string name;
  VoiceCluster voice;
};

/// Finds who spoke when in a file. It keeps a bounded number of voiceprints, however long that is. One caller at a
/// time.
class Diarizer {
 public:
  static constexpr std::size_t most_clusters = 300;

  void add(const VoicePiece& piece);

  /// Splits the segments where the speaker changes, names them, and sets the turns. `count` is as in Request::speakers.
  void label(Transcript& transcript, int count, std::span<const KnownVoice> known) const;

 private:
  struct Piece {
    Span span;
    std::optional<int> channel;
    int cluster = -1;
  };

  void join_closest();
  std::vector<int> speakers_of_pieces(const Transcript& transcript, int count) const;

  std::vector<Piece> pieces_;
  std::vector<VoiceCluster> clusters_;
  std::vector<std::vector<float>> likeness_;  ///< Of each cluster with each before it.
};

/// Names the speakers of live sound as it comes, so a label is never taken back. One caller at a time.
class LiveDiarizer {
 public:
  explicit LiveDiarizer(int count) : count_(count) {}

  std::vector<Segment> label(std::span<const Segment> segments, std::span<const VoicePiece> pieces);

 private:
  struct Speaker {
    std::string name;
    VoiceCluster voice;
    Duration heard{};
  };

  const std::string& identify(const VoicePiece& piece);

  int count_;
  std::vector<Speaker> speakers_;
  int named_ = 0;
  std::string last_ = "A";
  Duration learnt_until_{};
};

}  // namespace watchword::speech
