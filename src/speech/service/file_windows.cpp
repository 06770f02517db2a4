#include "speech/service/file_windows.hpp"

#include "media/pcm_format.hpp"
#include "speech/service/channels.hpp"

namespace watchword::speech {
namespace {

Result<infer::FileHandle> open_input(FileInput input) {
  if (auto* upload = std::get_if<infer::FileHandle>(&input)) {
    if (!*upload) return fail(Fault::invalid, "the file is empty");
    return std::move(*upload);
  }
  // Opening a pipe would wait for its writer.
  const std::filesystem::path& path = std::get<std::filesystem::path>(input);
  if (std::error_code absent; exists(path, absent) && !is_regular_file(path, absent)) {
    return fail(Fault::invalid, "it is {}", is_directory(path, absent) ? "a folder, not a file" : "not a regular file");
  }
  infer::FileHandle file = infer::open_file(path, "rbe");
  if (!file) return fail(errno == ENOENT ? Fault::not_found : Fault::invalid, "{}", infer::last_system_error());
  return file;
}

std::unexpected<Error> too_long(Duration limit) {
  const double seconds = to_seconds(limit);
  return fail(Fault::too_large, "the sound lasts longer than the limit of {}; split it, or raise speech.max_duration",
              seconds < 3600 ? formatted("{:g} s", seconds) : formatted("{:g} h", seconds / 3600));
}

}  // namespace

Result<std::unique_ptr<FileWindows>> FileWindows::open(FileInput input, const Request& request, Duration limit,
                                                       const std::stop_token& stop) {
  auto file = open_input(std::move(input));
  if (!file) return std::unexpected(file.error());
  auto reader = media::AudioReader::open(fileno(file->get()), request.track, stop);
  if (!reader) return std::unexpected(reader.error());
  if (reader->stated_length() > limit) return too_long(limit);
  return std::make_unique<FileWindows>(std::move(*file), std::move(*reader), limit,
                                       request.voice_threshold.value_or(likely_voice));
}

Result<std::optional<Window>> FileWindows::next(const VoiceModel& voice) {
  while (splitters_.size() < 2) splitters_.emplace_back(voice, Splitter::Pace::file, voice_threshold_);
  const Splitter& first = splitters_.front();
  const Duration enough = first.added() + std::chrono::minutes(1);
  for (;;) {
    // The second first: it is mostly silent, and must not lag.
    for (const int channel : {1, 0}) {
      auto window = splitters_[channel].next();
      if (window && *window && (channel == 1 || (*window)->end() <= apart_until_)) (*window)->channel = channel;
      if (!window || *window) return window;
    }
    if (first.ended() || first.added() >= enough) return std::nullopt;
    if (const Result<> read = read_on(); !read) return std::unexpected(read.error());
    if (first.added() > limit_) return too_long(limit_);
  }
}

/// Enough at a time to tell whether the channels differ.
Result<> FileWindows::read_on() {
  constexpr std::size_t piece = 15 * media::speech_rate;
  media::Sound sound;
  bool ended = false;
  while (!ended && sound.mono.size() < piece) {
    const std::size_t before = sound.mono.size();
    if (Result<> read = reader_.read(sound); !read) return read;
    ended = sound.mono.size() == before;
  }
  apart_ = sound.stereo.size() == 2 * sound.mono.size() && channels_differ(sound.stereo, apart_);
  std::vector<float> second(sound.mono.size());
  for (std::size_t at = 0; apart_ && at < second.size(); ++at) {
    sound.mono[at] = sound.stereo[2 * at];
    second[at] = sound.stereo[2 * at + 1];
  }
  splitters_[0].add(sound.mono);
  splitters_[1].add(second);
  if (apart_) apart_until_ = splitters_[0].added();
  if (ended) std::ranges::for_each(splitters_, &Splitter::end);
  return {};
}

FileWindows::Progress FileWindows::progress() const {
  Progress progress{splitters_[0].added(), Duration::max(), true};
  for (const Splitter& splitter : splitters_) {
    progress.finished &= splitter.exhausted();
    if (!splitter.exhausted()) progress.next_start = std::min(progress.next_start, splitter.cutter().next_start());
  }
  if (progress.finished) progress.warnings = reader_.warnings();
  return progress;
}

}  // namespace watchword::speech
