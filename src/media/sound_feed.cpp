#include "media/sound_feed.hpp"

#include <cstring>

#include "base/wait.hpp"
#include "media/sound.hpp"

namespace watchword::media {
namespace {

std::shared_ptr<const SoundFormat> speech_format() {
  const ParametersHandle parameters(avcodec_parameters_alloc());
  if (!parameters) throw std::bad_alloc();
  parameters->codec_type = AVMEDIA_TYPE_AUDIO;
  parameters->codec_id = AV_NE(AV_CODEC_ID_PCM_F32BE, AV_CODEC_ID_PCM_F32LE);
  parameters->sample_rate = speech_rate;
  av_channel_layout_default(&parameters->ch_layout, 1);
  return sound_format_of(*parameters);
}

}  // namespace

SoundFeed::SoundFeed(Demuxer& demuxer, std::stop_token stop)
    : demuxer_(demuxer),
      stop_(std::move(stop)),
      track_(demuxer),
      clock_(!demuxer.is_recording()),
      format_(speech_format()) {}

Result<> SoundFeed::read(const Source::Listener& listener) {
  if (begun_ && demuxer_.comes_in_bursts()) {
    demuxer_.while_waiting([&] {
      listener.alive();
      if (clock_.is_anchored(mono_now())) give_held(listener);
    });
  }
  auto piece = track_.read();
  demuxer_.while_waiting({});
  if (!piece || piece->samples.empty()) {
    give_held(listener);
    return std::unexpected(piece.error_or(Error{Fault::unavailable, "the stream has ended"}));
  }
  begun_ = true;
  listener.alive();
  const MonoTime arrival = mono_now();
  const Duration length(std::ssize(piece->samples) * 1'000'000 / speech_rate);
  held_.push_back({clock_.add(piece->gap, length, arrival), std::move(piece->samples)});
  if (clock_.is_anchored(arrival)) give_held(listener);
  return {};
}

void SoundFeed::give_held(const Source::Listener& listener) {
  for (const Held& held : std::exchange(held_, {})) {
    const MonoTime time = clock_.locate(held.position);
    if (!sleep_until(time, stop_)) return;
    const std::size_t bytes = held.samples.size() * sizeof(float);
    PacketHandle packet(av_packet_alloc());
    if (!packet || av_new_packet(packet.get(), static_cast<int>(bytes)) < 0) throw std::bad_alloc();
    std::memcpy(packet->data, held.samples.data(), bytes);
    listener.sound({std::move(packet), format_, bytes, to_media_time(time)});
  }
}

}  // namespace watchword::media
