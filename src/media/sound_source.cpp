#include "media/sound_source.hpp"

#include "base/url.hpp"
#include "media/sound_track.hpp"
#include "media/source.hpp"

namespace watchword::media {

struct SoundSource::State {
  State(std::unique_ptr<Demuxer> opened, std::stop_token token) : demuxer(std::move(opened)), stop(std::move(token)) {}

  std::unique_ptr<Demuxer> demuxer;
  std::stop_token stop;
  SoundTrack track{*demuxer};
};

Result<SoundSource> SoundSource::open_url(const std::string& url, std::stop_token stop) {
  if (!is_camera_url(url)) return fail(Fault::invalid, "a URL must start with rtsp, rtsps, http or https");
  return Demuxer::open_url(url_with_login({url}), trust_authorities, 2 * Source::timeout, Demuxer::Wanted::sound, stop)
      .transform(
          [&](auto demuxer) { return SoundSource(std::make_unique<State>(std::move(demuxer), std::move(stop))); });
}

Result<SoundSource> SoundSource::open_pipe(int descriptor, std::string head, std::stop_token stop) {
  return Demuxer::open_pipe(descriptor, std::move(head), stop).transform([&](auto demuxer) {
    return SoundSource(std::make_unique<State>(std::move(demuxer), std::move(stop)));
  });
}

SoundSource::SoundSource(std::unique_ptr<State> state) : state_(std::move(state)) {}
SoundSource::SoundSource(SoundSource&&) noexcept = default;
SoundSource::~SoundSource() = default;

Result<std::vector<float>> SoundSource::read() {
  auto piece = state_->track.read();
  if (state_->stop.stop_requested()) return {};
  if (!piece) return std::unexpected(piece.error());
  piece->samples.insert(piece->samples.begin(), piece->gap.count() * speech_rate / 1'000'000, 0.0F);
  return std::move(piece->samples);
}

}  // namespace watchword::media
