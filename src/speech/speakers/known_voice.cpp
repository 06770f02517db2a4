#include "speech/speakers/known_voice.hpp"

#include <sys/mman.h>

#include "infer/file_handle.hpp"
#include "media/audio_reader.hpp"
#include "media/pcm_format.hpp"

namespace watchword::speech {
namespace {

Result<std::vector<float>> first_seconds_of(const std::string& bytes, const std::stop_token& stop) {
  const infer::FileHandle file(fdopen(memfd_create("voice", MFD_CLOEXEC), "w+"));
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || std::fflush(file.get()) != 0)
    return fail(Fault::internal, "{}", infer::last_system_error());
  auto reader = media::AudioReader::open(fileno(file.get()), "", stop);
  if (!reader) return std::unexpected(reader.error());
  media::Sound sound;
  for (int second = 0; second < 30; ++second) {
    if (const Result<> read = reader->read(sound); !read) return std::unexpected(read.error());
  }
  return std::move(sound.mono);
}

Result<VoiceCluster> voice_in(std::vector<float> samples, const SpeakerModel& model, const VoiceModel& voice,
                              const std::stop_token& stop) {
  auto heard = VoiceDetector(voice).hear(samples);
  if (!heard) return std::unexpected(heard.error());
  const Window window{0, std::move(samples), std::move(*heard)};
  if (window.voiced() < std::chrono::seconds(1)) return fail(Fault::invalid, "it has under a second of speech");
  return voice_pieces(model, window, {}, stop)
      .and_then([](const std::vector<VoicePiece>& pieces) -> Result<VoiceCluster> {
        VoiceCluster all;
        for (const VoicePiece& piece : pieces) {
          if (piece.voice) all.add(*piece.voice);
        }
        if (all.seconds() == 0) return fail(Fault::invalid, "its words are too short to tell a voice by");
        return all;
      });
}

}  // namespace

Result<KnownVoice> learn_voice(const VoiceSample& sample, const SpeakerModel& model, const VoiceModel& voice,
                               const std::stop_token& stop) {
  const auto learnt = first_seconds_of(sample.file, stop).and_then([&](std::vector<float> samples) {
    return voice_in(std::move(samples), model, voice, stop);
  });
  if (learnt) return KnownVoice{sample.name, *learnt};
  return std::unexpected(Error{learnt.error().fault,
                               formatted("the sample of {}: {}", sample.name, learnt.error().message),
                               "known_speaker_references"});
}

}  // namespace watchword::speech
