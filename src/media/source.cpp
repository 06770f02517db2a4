#include "media/source.hpp"

#include "base/url.hpp"
#include "base/wait.hpp"
#include "media/decoder.hpp"
#include "media/demuxer.hpp"
#include "media/display.hpp"
#include "media/format_tracker.hpp"
#include "media/sound.hpp"
#include "media/sound_feed.hpp"
#include "media/timeline.hpp"

namespace watchword::media {
namespace {

/// Longer than any camera's keyframe interval.
constexpr Duration keyframe_timeout = std::chrono::seconds(60);

constexpr std::size_t most_early_sound = 16;

}  // namespace

std::string url_with_login(const SourceAddress& address) {
  Url url = *parse_url(address.url);
  const auto colon = url.userinfo.find(':');
  std::string username = percent_decode(url.userinfo.substr(0, colon));
  std::string password = colon == std::string::npos ? "" : percent_decode(url.userinfo.substr(colon + 1));
  if (!address.username.empty()) username = address.username;
  if (!address.password.empty()) password = address.password;
  if (!username.empty() || !password.empty()) url.userinfo = percent_encode(username) + ":" + percent_encode(password);
  return url.text();
}

struct Source::State {
  std::stop_token stop;
  std::filesystem::path file;  ///< Empty for a camera.
  std::unique_ptr<Demuxer> demuxer;
  TakeSound take_sound;
  int rotate = 0;
  std::optional<SoundFeed> sound_feed;  ///< For a source that has no picture.
  std::optional<FormatTracker> formats;
  Timeline timeline;
  std::shared_ptr<const SoundFormat> sound_format;
  SoundTimeline sound_timeline;
  std::vector<PacketHandle> early_sound;  ///< What comes before the video has a place on the timeline.
  bool placed = false;
  bool started = false;

  FileClock file_clock{true};
  MonoTime file_start = mono_now();

  Result<PacketHandle> read_video() {
    if (!take_sound) return demuxer->read();
    return demuxer->read([this](PacketHandle packet, const AVCodecParameters& declared) {
      if (!sound_format) sound_format = sound_format_of(declared);
      if (placed) return place_sound(std::move(packet));
      if (early_sound.size() == most_early_sound) early_sound.erase(early_sound.begin());
      early_sound.push_back(std::move(packet));
    });
  }

  void place_sound(PacketHandle packet) {
    const auto bytes = static_cast<std::size_t>(packet->size);
    const Duration length = packet->duration > 0 ? Duration(packet->duration) : aac_frame_length(*sound_format);
    const MediaTime time = sound_timeline.place(timestamp_of(packet->pts), length, mono_now(), timeline);
    av_packet_free_side_data(packet.get());
    take_sound({std::move(packet), sound_format, bytes, time});
  }

  Result<PacketHandle> read_file() {
    auto data = read_video();
    if (data && *data == nullptr) {
      auto again = Demuxer::open_file(file);
      if (!again) return std::unexpected(again.error());
      demuxer = std::move(*again);
      timeline.restart();
      placed = false;
      data = read_video();
    }
    if (!data) return data;
    if (*data == nullptr) return fail(Fault::invalid, "it holds no video");
    const MonoTime due = file_start + file_clock.advance(timestamp_of((*data)->dts));
    // After a stall, such as a suspended host, play on from here and do not rush to catch up.
    if (mono_now() > due + timeout) {
      file_start += mono_now() - due;
      timeline.restart();
    }
    if (!sleep_until(due, stop)) return fail(Fault::cancelled, "stopped");
    return data;
  }
};

Result<Source> Source::open(const SourceAddress& address, std::stop_token stop, TakeSound take_sound) {
  const bool is_file = !parse_url(address.url);
  if (!is_file && !is_camera_url(address.url)) {
    return fail(Fault::invalid, "a source is an rtsp, rtsps, http or https URL, or a file");
  }
  // FFmpeg would cut a longer one, and the camera would then refuse it as wrong.
  constexpr std::size_t longest_rtsp_login = 127;
  if (const auto url = is_file ? std::nullopt : parse_url(url_with_login(address));
      url && url->scheme.starts_with("rtsp") && url->userinfo.size() > longest_rtsp_login) {
    return fail(Fault::invalid,
                "the username and password are too long for RTSP: together they may take {} characters, and each but "
                "ASCII letters and digits may count as three; shorten the password in the camera",
                longest_rtsp_login - 1);
  }
  auto demuxer = is_file ? Demuxer::open_file(address.url)
                         : Demuxer::open_url(url_with_login(address), address.trust, timeout,
                                             take_sound ? Demuxer::Wanted::both : Demuxer::Wanted::video, stop);
  if (!demuxer) return std::unexpected(demuxer.error());
  auto state = std::make_unique<State>(stop, is_file ? address.url : "", std::move(*demuxer), std::move(take_sound),
                                       address.rotate);
  if (state->demuxer->is_sound_only()) state->sound_feed.emplace(*state->demuxer, std::move(stop));
  return Source(std::move(state));
}

Source::Source(std::unique_ptr<State> state) : state_(std::move(state)) {}
Source::Source(Source&&) noexcept = default;
Source& Source::operator=(Source&&) noexcept = default;
Source::~Source() = default;

bool Source::is_sound_only() const { return state_->sound_feed.has_value(); }

Result<> Source::read_sound(const Listener& listener) { return state_->sound_feed->read(listener); }

std::string Source::sound_codec() const { return state_->sound_feed->codec(); }

Result<Packet> Source::read() {
  State& state = *state_;
  for (const MonoTime asked = mono_now(); mono_now() < asked + keyframe_timeout;) {
    auto data = state.file.empty() ? state.read_video() : state.read_file();
    if (!data) return std::unexpected(data.error());
    const MonoTime arrival = mono_now();

    AVPacket& packet = **data;
    if (!state.formats) {
      const ParametersHandle declared = rotated(*state.demuxer->parameters(), state.rotate);
      state.formats.emplace(*declared);
      state.timeline.expect_reordering(declared->video_delay);
    }
    if (!state.formats->take(packet)) {
      if (!state.started || arrival < asked + timeout) continue;
      return fail(Fault::unavailable, "what it sends is no longer {} video", state.formats->format()->codec);
    }
    const bool keyframe = (packet.flags & AV_PKT_FLAG_KEY) != 0;
    if (const auto fits = Decoder::check_size(state.formats->format()->size); !fits)
      return std::unexpected(fits.error());
    state.started |= keyframe;
    if (!state.started) continue;

    const auto timestamp = state.demuxer->has_timestamps() ? timestamp_of(packet.pts) : std::nullopt;
    const Timeline::Times times = state.timeline.place(timestamp, arrival);
    state.placed = true;
    for (PacketHandle& sound : std::exchange(state.early_sound, {})) state.place_sound(std::move(sound));
    return Packet{.data = std::move(*data),
                  .format = state.formats->format(),
                  .bytes = static_cast<std::size_t>(packet.size),
                  .keyframe = keyframe,
                  .time = times.shown,
                  .decode_time = times.decoded,
                  .arrival = arrival};
  }
  return fail(Fault::unavailable, "video comes, but no keyframe that can be read; check the camera's codec settings");
}

}  // namespace watchword::media
