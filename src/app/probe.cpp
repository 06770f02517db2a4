
#include "app/commands.hpp"
#include "base/format.hpp"
#include "base/url.hpp"
#include "camera/frame_rate.hpp"
#include "media/decoder.hpp"
#include "media/source.hpp"

namespace watchword::app {
namespace {

using namespace std::chrono_literals;

constexpr Duration shortest_probe = 2s;
constexpr Duration longest_probe = 6s;

struct Measurements {
  std::shared_ptr<const media::VideoFormat> format;
  media::Size picture;
  camera::FrameRate rate;
  Duration watched{};
  std::size_t bytes = 0;
  std::size_t damaged = 0;
  std::optional<Duration> keyframe_interval;
};

Result<Measurements> measure(media::Source& source) {
  Measurements seen;
  media::Decoder decoder;
  std::optional<MediaTime> start;
  MediaTime last_keyframe;
  while (seen.watched < (seen.keyframe_interval ? shortest_probe : longest_probe)) {
    const auto packet = source.read();
    const auto decoded = packet.and_then(std::bind_front(&media::Decoder::decode, &decoder));
    if (!decoded) return std::unexpected(decoded.error());

    if (packet->keyframe && start) seen.keyframe_interval = packet->time - last_keyframe;
    if (packet->keyframe) last_keyframe = packet->time;
    if (start) seen.bytes += packet->bytes;
    start = start.value_or(packet->decode_time);
    seen.watched = packet->decode_time - *start;
    seen.format = packet->format;
    seen.rate.add(packet->decode_time);
    seen.damaged += decoded->corrupt ? 1 : 0;
    if (!decoded->frames.empty()) seen.picture = decoded->frames.back().size();
  }
  return seen;
}

void print_advice(const Measurements& seen) {
  if (seen.damaged > 0) print_line("- {} frames were damaged. Check the network, or lower the bit rate.", seen.damaged);
  if (!seen.keyframe_interval) print_line("- Set the keyframe interval to 1 or 2 s, so that video starts sooner.");
  if (seen.format->codec != "h264") print_line("- Every browser plays H.264. With this codec, some get JPEG pictures.");
  if (seen.picture.width * seen.picture.height > 1920 * 1080) {
    print_line("- Decoding this size is costly. If the camera has a smaller stream, give it as analysis_url.");
  }
}

}  // namespace

Result<> probe(const Options& options) {
  const std::string shown = hide_url_password(options.inputs.front());
  const auto seen =
      media::Source::open({options.inputs.front()}, {}).and_then([](media::Source source) { return measure(source); });
  if (!seen) return fail(seen.error().fault, "{}: {}", shown, seen.error().message);

  print_line("Source:     {}\nCodec:      {}\nPicture:    {}x{}", shown, seen->format->codec, seen->picture.width,
             seen->picture.height);
  print_line("Rate:       {:.1f} fps, {:.0f} kbit/s, measured over {:.1f} s", seen->rate.per_second(),
             static_cast<double>(seen->bytes) * 8e-3 / to_seconds(seen->watched), to_seconds(seen->watched));
  print_line("Keyframes:  {} {:.1f} s", seen->keyframe_interval ? "every" : "further apart than",
             to_seconds(seen->keyframe_interval.value_or(seen->watched)));
  print_advice(*seen);
  return {};
}

}  // namespace watchword::app
