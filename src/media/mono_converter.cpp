#include "media/mono_converter.hpp"

extern "C" {
#include <libswresample/swresample.h>
}

#include <algorithm>
#include <cmath>
#include <span>

#include "media/ffmpeg.hpp"

namespace watchword::media {
namespace {

constexpr int lowest_rate = 4'000;
constexpr int highest_rate = 768'000;
constexpr int most_channels = 64;

struct SampleLayout {
  AVSampleFormat format;
  std::size_t bytes;
};

SampleLayout sample_layout(PcmFormat::Encoding encoding) {
  switch (encoding) {
    case PcmFormat::Encoding::u8:
      return {AV_SAMPLE_FMT_U8, 1};
    case PcmFormat::Encoding::s16:
      return {AV_SAMPLE_FMT_S16, 2};
    case PcmFormat::Encoding::s24:
      return {AV_SAMPLE_FMT_S32, 3};
    case PcmFormat::Encoding::s32:
      return {AV_SAMPLE_FMT_S32, 4};
    case PcmFormat::Encoding::f32:
      break;
  }
  return {AV_SAMPLE_FMT_FLT, 4};
}

/// FFmpeg has no packed 24-bit format.
std::string widen_24_bits(std::string_view packed) {
  std::string wide(packed.size() / 3 * 4, '\0');
  for (std::size_t sample = 0; sample < packed.size() / 3; ++sample) packed.copy(&wide[sample * 4 + 1], 3, sample * 3);
  return wide;
}

}  // namespace

/// Averages channels, after turning over those that have lately run against the loudest one.
class ChannelMixer {
 public:
  static constexpr std::size_t block = 256;

  /// `centre` is that channel's index, or negative.
  explicit ChannelMixer(std::size_t count = 1, int centre = -1) : channels_(count) {
    // The rest are kept low, and not left out, since the centre may be silent.
    constexpr float rest_share = 0.01F;
    for (Channel& channel : channels_)
      channel.weight = centre < 0 ? 1 / static_cast<float>(count) : rest_share / static_cast<float>(count - 1);
    if (centre >= 0) channels_[centre].weight = 1 - rest_share;
  }

  void mix(std::span<const float> interleaved, std::vector<float>& mono) {
    const std::size_t count = channels_.size();
    if (count == 1) return void(mono.insert(mono.end(), interleaved.begin(), interleaved.end()));
    follow_phase(interleaved);
    for (std::size_t start = 0; start < interleaved.size(); start += count) {
      float sum = 0;
      for (std::size_t index = 0; index < count; ++index)
        sum += channels_[index].sign * channels_[index].weight * interleaved[start + index];
      mono.push_back(sum);
    }
  }

 private:
  struct Channel {
    double energy = 0;
    double agreement = 0;  ///< With the loudest channel, as both are turned now.
    float sign = 1;
    float weight = 1;
  };

  void follow_phase(std::span<const float> interleaved) {
    constexpr double memory = 0.97;  // About half a second.
    constexpr double opposed = -0.4;
    const std::size_t count = channels_.size();
    const auto product = [&](std::size_t first, std::size_t second) {
      double sum = 0;
      for (std::size_t at = 0; at < interleaved.size(); at += count) {
        sum += interleaved[at + first] * interleaved[at + second];
      }
      return sum * channels_[first].sign * channels_[second].sign;
    };
    for (std::size_t index = 0; index < count; ++index) {
      channels_[index].energy = channels_[index].energy * memory + product(index, index);
    }
    const std::size_t loudest = std::ranges::max_element(channels_, {}, &Channel::energy) - channels_.begin();
    for (std::size_t index = 0; index < count; ++index) {
      Channel& channel = channels_[index];
      channel.agreement = channel.agreement * memory + product(index, loudest);
      if (index != loudest && channel.agreement < opposed * std::sqrt(channel.energy * channels_[loudest].energy)) {
        channel.sign = -channel.sign;
        for (Channel& each : channels_) each.agreement = std::abs(each.agreement);
      }
    }
  }

  std::vector<Channel> channels_;
};

Result<> check_format(PcmFormat format) {
  if (format.sample_rate < lowest_rate || format.sample_rate > highest_rate) {
    return std::unexpected(Error{
        Fault::invalid,
        formatted("the sample rate must be from {} to {} Hz, not {}", lowest_rate, highest_rate, format.sample_rate),
        "sample_rate"});
  }
  if (format.channels < 1 || format.channels > most_channels) {
    return std::unexpected(
        Error{Fault::invalid, formatted("there must be from 1 to {} channels, not {}", most_channels, format.channels),
              "channels"});
  }
  return {};
}

int bytes_per_second(PcmFormat format) {
  return format.sample_rate * format.channels * static_cast<int>(sample_layout(format.encoding).bytes);
}

struct MonoConverter::State {
  struct Input {
    int rate = 0;
    int channels = 0;
    AVSampleFormat format = AV_SAMPLE_FMT_NONE;
    int centre = -1;

    bool operator==(const Input&) const = default;
  };

  Result<> add(Input given, const std::uint8_t* const* planes, int count, std::vector<float>& mono) {
    if (given != input || !resampler) {
      flush(mono);
      if (auto prepared = prepare(given); !prepared) return prepared;
    }
    resample(planes, count);
    const std::size_t block = ChannelMixer::block * input.channels;
    std::span<const float> rest = unmixed;
    for (; rest.size() >= block; rest = rest.subspan(block)) give(rest.first(block), mono);
    unmixed.erase(unmixed.begin(), unmixed.end() - std::ssize(rest));
    return {};
  }

  void flush(std::vector<float>& mono) {
    if (!resampler) return;
    resample(nullptr, 0);
    give(unmixed, mono);
    unmixed.clear();
    resampler.reset();
  }

  void give(std::span<const float> interleaved, std::vector<float>& mono) {
    mixer.mix(interleaved, mono);
    if (stereo != nullptr && input.channels == 2) stereo->insert(stereo->end(), interleaved.begin(), interleaved.end());
  }

  Result<> prepare(Input given) {
    if (auto checked = check_format({given.rate, given.channels}); !checked) return checked;
    const AVChannelLayout layout{.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = given.channels};
    SwrContext* context = nullptr;
    int status = swr_alloc_set_opts2(&context, &layout, AV_SAMPLE_FMT_FLT, speech_rate, &layout, given.format,
                                     given.rate, 0, nullptr);
    if (status >= 0) status = swr_init(context);
    if (status < 0) {
      swr_free(&context);
      return fail(Fault::invalid, "the sound cannot be converted: {}", describe_status(status));
    }
    resampler.reset(context);
    if (given.channels != input.channels || given.centre != input.centre)
      mixer = ChannelMixer(given.channels, given.centre);
    input = given;
    return {};
  }

  void resample(const std::uint8_t* const* planes, int count) {
    const std::size_t before = unmixed.size();
    const int room = std::max(swr_get_out_samples(resampler.get(), count), 1);
    unmixed.resize(before + static_cast<std::size_t>(room) * input.channels);
    auto* const target = reinterpret_cast<std::uint8_t*>(&unmixed[before]);
    const int made = swr_convert(resampler.get(), &target, room, planes, count);
    if (made < 0) throw std::bad_alloc();
    unmixed.resize(before + static_cast<std::size_t>(made) * input.channels);
    for (float& sample : std::span(unmixed).subspan(before)) {
      sample = std::isfinite(sample) ? std::clamp(sample, -1.0F, 1.0F) : 0;
    }
  }

  Input input;
  std::unique_ptr<SwrContext, Release<swr_free>> resampler;
  ChannelMixer mixer;
  std::vector<float>* stereo = nullptr;
  std::vector<float> unmixed;  ///< Less than a block, between calls.
  std::string raw;             ///< Less than one sample of each channel, between calls.
};

MonoConverter::MonoConverter() : state_(std::make_unique<State>()) {}
MonoConverter::~MonoConverter() = default;

Result<> MonoConverter::add(const AVFrame& frame, std::vector<float>& mono) {
  const AVChannelLayout& layout = frame.ch_layout;
  const int centre = layout.nb_channels > 2 ? av_channel_layout_index_from_channel(&layout, AV_CHAN_FRONT_CENTER) : -1;
  return state_->add({frame.sample_rate, layout.nb_channels, static_cast<AVSampleFormat>(frame.format), centre},
                     frame.extended_data, frame.nb_samples, mono);
}

Result<> MonoConverter::add(std::string_view bytes, PcmFormat format, std::vector<float>& mono) {
  const SampleLayout layout = sample_layout(format.encoding);
  const std::size_t stride = layout.bytes * format.channels;
  std::string whole = std::move(state_->raw).append(bytes);
  const std::size_t count = whole.size() / stride;
  state_->raw = whole.substr(count * stride);
  if (count == 0) return {};
  if (format.encoding == PcmFormat::Encoding::s24) whole = widen_24_bits(whole);
  const auto* plane = reinterpret_cast<const std::uint8_t*>(whole.data());
  return state_->add({format.sample_rate, format.channels, layout.format}, &plane, static_cast<int>(count), mono);
}

void MonoConverter::copy_stereo_to(std::vector<float>* stereo) { state_->stereo = stereo; }

void MonoConverter::flush(std::vector<float>& mono) { state_->flush(mono); }

}  // namespace watchword::media
