#include "media/sound_track.hpp"

namespace watchword::media {

Result<SoundTrack::Piece> SoundTrack::read() {
  // Several seconds of any codec.
  constexpr int most_bad_packets = 250;
  Piece piece;
  for (int packets = 0; piece.samples.empty() && !ended_; ++packets) {
    const auto packet = demuxer_.read_sound();
    if (!packet) return std::unexpected(packet.error());
    ended_ = *packet == nullptr;
    if (ended_ && !decoder_) return fail(Fault::invalid, "it ended before any sound came");
    if (!ended_) piece.gap += gap_before(**packet);
    if (const Result<> decoded = decode(packet->get(), piece.samples); !decoded)
      return std::unexpected(decoded.error());
    heard_ = heard_ || !piece.samples.empty();
    if (packets > most_bad_packets || (ended_ && !heard_))
      return fail(Fault::invalid, "its sound ({}) is damaged or encrypted", codec());
  }
  return piece;
}

/// Null stands for the end.
Result<> SoundTrack::decode(const AVPacket* packet, std::vector<float>& mono) {
  if (packet != nullptr && (!decoder_ || decoder_->codec_id != demuxer_.sound_parameters().codec_id)) {
    decoder_ = make_codec_context(demuxer_.sound_parameters());
    if (avcodec_open2(decoder_.get(), nullptr, nullptr) < 0)
      return fail(Fault::invalid, "its sound ({}) cannot be decoded", codec());
  }
  avcodec_send_packet(decoder_.get(), packet);
  while (avcodec_receive_frame(decoder_.get(), frame_.get()) >= 0) {
    if (auto added = converter_.add(*frame_, mono); !added) return added;
    seconds_since_base_ += static_cast<double>(frame_->nb_samples) / frame_->sample_rate;
  }
  if (packet == nullptr) converter_.flush(mono);
  return {};
}

Duration SoundTrack::gap_before(const AVPacket& packet) {
  constexpr Duration jitter = std::chrono::milliseconds(250);
  // A longer step is the clock's doing, as where an HLS stream changes its encoder.
  constexpr Duration longest_gap = std::chrono::minutes(1);
  const auto timestamp = demuxer_.has_timestamps() ? timestamp_of(packet.pts) : std::nullopt;
  if (!timestamp) return {};
  if (!base_) base_ = demuxer_.first_timestamp().value_or(*timestamp);
  const Duration gap = *timestamp - *base_ - from_seconds(seconds_since_base_);
  if (std::chrono::abs(gap) < jitter) return {};
  base_ = timestamp;
  seconds_since_base_ = 0;
  return gap > Duration() && gap < longest_gap ? gap : Duration();
}

}  // namespace watchword::media
