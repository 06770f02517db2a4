#include "camera/stream/probe.hpp"

#include "camera/analysis/frame_rate.hpp"
#include "media/decoder.hpp"
#include "media/sound.hpp"

namespace watchword::camera {
namespace {

constexpr Duration shortest_probe = std::chrono::seconds(2);
constexpr Duration longest_probe = std::chrono::seconds(6);

std::vector<std::string> advice_for(const Probe& seen, std::size_t damaged, bool sound_decodes) {
  std::vector<std::string> advice;
  if (damaged > 0)
    advice.push_back(formatted("{} frames were damaged. Check the network, or lower the bit rate.", damaged));
  if (seen.keyframe_interval.value_or(longest_probe) > std::chrono::seconds(4))
    advice.emplace_back("Set the keyframe interval to 1 or 2 s, so that video starts sooner.");
  if (seen.fps > 20)
    advice.emplace_back("10 to 15 frames a second are enough for analysis, and cost less CPU and disk.");
  if (!sound_decodes) advice.emplace_back("Its sound cannot be decoded. Set the camera to AAC or G.711.");
  if (seen.codec != "h264") advice.emplace_back("Every browser plays H.264. With this codec, some get JPEG pictures.");
  if (seen.picture.size().width * seen.picture.size().height > 1920 * 1080) {
    advice.emplace_back("Decoding this size is costly. If the camera has a smaller stream, give it as analysis_url.");
  }
  return advice;
}

Result<Probe> probe_sound(media::Source& source) {
  return source.read_sound({[](const media::SoundPacket&) {}, [] {}}).transform([&] {
    return Probe{.sound_only = true,
                 .sound_codec = source.sound_codec(),
                 .advice = {"With transcription on, its speech and watchwords become events. Nothing is recorded."}};
  });
}

}  // namespace

Result<Probe> probe_source(const media::SourceAddress& address, const std::stop_token& stop) {
  Probe seen;
  bool sound_decodes = true;
  auto source = media::Source::open(address, stop, [&](const media::SoundPacket& sound) {
    std::vector<float> heard;
    if (seen.sound_codec.empty()) sound_decodes = media::SoundDecoder().decode(sound, heard).has_value();
    seen.sound_codec = sound.format->codec;
  });
  if (!source) return std::unexpected(source.error());
  if (source->is_sound_only()) return probe_sound(*source);

  media::Decoder decoder;
  FrameRate rate;
  std::optional<MediaTime> start;
  MediaTime last_keyframe;
  std::size_t bytes = 0;
  std::size_t damaged = 0;
  while (seen.watched < (seen.keyframe_interval ? shortest_probe : longest_probe)) {
    const auto packet = source->read();
    const auto decoded = packet.and_then(std::bind_front(&media::Decoder::decode, &decoder));
    if (!decoded) return std::unexpected(decoded.error());

    if (packet->keyframe && start) seen.keyframe_interval = packet->time - last_keyframe;
    if (packet->keyframe) last_keyframe = packet->time;
    if (start) bytes += packet->bytes;
    start = start.value_or(packet->decode_time);
    seen.watched = packet->decode_time - *start;
    seen.codec = packet->format->codec;
    rate.add(packet->decode_time);
    damaged += decoded->corrupt ? 1 : 0;
    if (!decoded->frames.empty()) seen.picture = decoded->frames.back();
  }
  if (!seen.picture.pixels) {
    return fail(Fault::invalid,
                "it sends {} video, but no picture could be decoded; it is damaged, or past the limit of {} megapixels",
                seen.codec, media::Decoder::max_pixels / 1'000'000);
  }
  seen.fps = rate.per_second();
  seen.kbps = static_cast<double>(bytes) * 8e-3 / to_seconds(seen.watched);
  seen.advice = advice_for(seen, damaged, sound_decodes);
  return seen;
}

}  // namespace watchword::camera
