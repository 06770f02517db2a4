#include "media/sound.hpp"

#include <algorithm>

#include "media/ffmpeg.hpp"
#include "media/mono_converter.hpp"

namespace watchword::media {
namespace {

constexpr int aac_frame_samples = 1024;

Duration speech_length(std::int64_t samples) { return Duration(samples * 1'000'000 / speech_rate); }

}  // namespace

std::shared_ptr<const SoundFormat> sound_format_of(const AVCodecParameters& declared) {
  ParametersHandle parameters = copy_parameters(declared);
  parameters->codec_tag = 0;
  // AAC without its configuration is in ADTS frames, which MP4 does not take.
  const bool fits = declared.codec_id == AV_CODEC_ID_AAC && declared.extradata_size > 0 && declared.sample_rate > 0 &&
                    declared.ch_layout.nb_channels > 0;
  if (fits && parameters->frame_size == 0) parameters->frame_size = aac_frame_samples;
  return std::make_shared<SoundFormat>(avcodec_get_name(declared.codec_id), fits, std::move(parameters));
}

Duration aac_frame_length(const SoundFormat& format) {
  const AVCodecParameters& parameters = *format.parameters;
  return Duration(format.fits_mp4 ? std::int64_t{1'000'000} * parameters.frame_size / parameters.sample_rate : 0);
}

struct SoundDecoder::State {
  std::shared_ptr<const SoundFormat> format;
  CodecHandle codec;  ///< Null if the format cannot be decoded.
  FrameHandle frame{av_frame_alloc()};
  MonoConverter converter;
};

SoundDecoder::SoundDecoder() : state_(std::make_unique<State>()) {}
SoundDecoder::~SoundDecoder() = default;

Result<> SoundDecoder::decode(const SoundPacket& packet, std::vector<float>& mono) {
  State& state = *state_;
  if (std::exchange(state.format, packet.format) != packet.format) {
    state.codec = make_codec_context(*packet.format->parameters);
    if (avcodec_open2(state.codec.get(), nullptr, nullptr) < 0) state.codec.reset();
  }
  if (!state.codec) {
    return fail(Fault::invalid, "its sound ({}) cannot be decoded; set the camera to AAC or G.711",
                packet.format->codec);
  }
  avcodec_send_packet(state.codec.get(), packet.data.get());
  while (avcodec_receive_frame(state.codec.get(), state.frame.get()) >= 0) {
    if (auto added = state.converter.add(*state.frame, mono); !added) return added;
  }
  return {};
}

struct AacConverter::State {
  State() {
    if (!encoder) throw std::bad_alloc();
    encoder->sample_fmt = AV_SAMPLE_FMT_FLTP;
    encoder->sample_rate = speech_rate;
    encoder->time_base = {1, speech_rate};
    av_channel_layout_default(&encoder->ch_layout, 1);
    encoder->bit_rate = 48'000;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    // At this bit rate the slow coder sounds no better.
    Options options{{"aac_coder", "fast"}, {"aac_pns", "0"}, {"aac_tns", "0"}};
    const ParametersHandle parameters(avcodec_parameters_alloc());
    if (avcodec_open2(encoder.get(), nullptr, options.get()) < 0 ||
        avcodec_parameters_from_context(parameters.get(), encoder.get()) < 0) {
      throw std::bad_alloc();
    }
    parameters->initial_padding = 0;  // The packets' times allow for it.
    format = sound_format_of(*parameters);
  }

  /// The camera's clock drifts against the count of samples. Small errors are worked off slowly, so packets stay even.
  void follow(MediaTime time) {
    const Duration error = time - (origin + speech_length(encoded + std::ssize(waiting)));
    origin += std::chrono::abs(error) > std::chrono::milliseconds(150) ? error : error / 64;
  }

  void encode(int samples, std::vector<SoundPacket>& converted) {
    const FrameHandle frame(av_frame_alloc());
    frame->format = encoder->sample_fmt;
    frame->ch_layout = encoder->ch_layout;
    frame->nb_samples = samples;
    frame->pts = std::exchange(encoded, encoded + samples);
    if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
    std::copy_n(waiting.begin(), samples, reinterpret_cast<float*>(frame->data[0]));
    waiting.erase(waiting.begin(), waiting.begin() + samples);
    send(frame.get(), converted);
  }

  void send(const AVFrame* frame, std::vector<SoundPacket>& converted) {
    avcodec_send_frame(encoder.get(), frame);
    for (PacketHandle made(av_packet_alloc()); avcodec_receive_packet(encoder.get(), made.get()) >= 0;
         made.reset(av_packet_alloc())) {
      last = std::max(origin + speech_length(made->pts), last + std::chrono::milliseconds(1));
      const auto bytes = static_cast<std::size_t>(made->size);
      av_packet_free_side_data(made.get());
      converted.push_back({std::move(made), format, bytes, last});
    }
  }

  SoundDecoder decoder;
  CodecHandle encoder{avcodec_alloc_context3(avcodec_find_encoder_by_name("aac"))};
  std::shared_ptr<const SoundFormat> format;
  std::vector<float> waiting;
  std::int64_t encoded = 0;
  MediaTime origin;  ///< Of the first sample.
  MediaTime last;
};

AacConverter::AacConverter() : state_(std::make_unique<State>()) {}
AacConverter::~AacConverter() = default;

Result<> AacConverter::convert(const SoundPacket& packet, std::vector<SoundPacket>& converted) {
  State& state = *state_;
  state.follow(packet.time);
  return state.decoder.decode(packet, state.waiting).transform([&] {
    while (state.waiting.size() >= aac_frame_samples) state.encode(aac_frame_samples, converted);
  });
}

void AacConverter::finish(std::vector<SoundPacket>& converted) {
  if (!state_->waiting.empty()) state_->encode(static_cast<int>(state_->waiting.size()), converted);
  state_->send(nullptr, converted);
}

const std::shared_ptr<const SoundFormat>& AacConverter::format() const { return state_->format; }

}  // namespace watchword::media
