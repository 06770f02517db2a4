#include "camera/audio/transcriber.hpp"

#include <gmock/gmock.h>

#include "base/testing.hpp"
#include "base/wait.hpp"
#include "media/ffmpeg.hpp"
#include "media/sound.hpp"
#include "speech/service/service.hpp"
#include "speech/service/testing.hpp"

namespace watchword::audio {
namespace {

using namespace std::chrono_literals;

/// Hears "help" where the sound first gets loud, once it is let go.
struct Parrot final : speech::Recognizer {
  std::span<const speech::Language> languages() const override { return known; }

  Result<speech::Recognition> recognize(std::span<const float> samples, const speech::Request& /*request*/,
                                        const speech::Guidance& guidance, std::stop_token stop) const override {
    while (!let_go) {
      if (!sleep_until(mono_now() + 5ms, stop)) return fail(Fault::cancelled, "cancelled");
    }
    // A guess that fails loses nothing, and is only counted.
    if (guidance.effort == speech::Effort::full && failures-- > 0) return fail(Fault::internal, "the model broke");
    if (mute) return speech::Recognition();
    const auto loud = std::ranges::find_if(samples, [](float sample) { return sample > 0.1F; }) - samples.begin();
    const Duration start(loud * 1'000'000 / media::speech_rate);
    return speech::Recognition{.segments = {{start, start + 1s, " help", {{start, start + 1s, " help"}}}}};
  }

  std::vector<speech::Language> known{{"en", "english"}};
  std::atomic<bool> let_go = false;
  std::atomic<bool> mute = false;
  mutable std::atomic<int> failures = 0;
};

struct AudioTranscriberTest : ::testing::Test {
  testing::TemporaryFolder folder;
  std::atomic<bool> room = true;
  const MediaTime origin = to_media_time(mono_now());
  std::shared_ptr<Parrot> parrot = std::make_shared<Parrot>();
  std::unique_ptr<speech::Service> service =
      speech::start_service({.load = [this](const auto&, const auto&) { return parrot; },
                             .voice = std::make_shared<testing::LoudnessAsVoice>()});
  std::mutex mutex;
  std::vector<double> alarms;
  Services services{service.get(),
                    [this](const events::Event& event) {
                      const std::scoped_lock lock(mutex);
                      if (event.type == events::Type::watchword)
                        alarms.push_back(to_seconds(event.media_time) - to_seconds(origin));
                    },
                    [](auto&&...) {},
                    [](auto&&) { return false; },
                    [] {},
                    folder.path(),
                    [this](std::uint64_t) { return room.load(); }};
  const config::Transcription settings{.enabled = true, .watchwords = {"help"}};
  std::optional<AudioTranscriber> transcriber{std::in_place, "gate", settings, services};

  /// A packet a second, of which every tenth is loud. They are small, so that a slow run still has room for them.
  void play(int seconds) {
    AVCodecParameters parameters{.codec_type = AVMEDIA_TYPE_AUDIO, .codec_id = AV_CODEC_ID_PCM_U8};
    parameters.sample_rate = media::speech_rate;
    av_channel_layout_default(&parameters.ch_layout, 1);
    const auto format = media::sound_format_of(parameters);
    const std::vector<float> tone = testing::tone_and_silence({1});
    const std::size_t bytes = tone.size();
    for (int second = 0; second < seconds; ++second) {
      media::PacketHandle data(av_packet_alloc());
      av_new_packet(data.get(), static_cast<int>(bytes));
      const float gain = second % 10 == 5 ? 127 : 0;
      std::ranges::transform(tone, data->data, [gain](float sample) { return std::lround(128 + gain * sample); });
      transcriber->add({std::move(data), format, bytes, origin + std::chrono::seconds(second)});
      if (second % 50 == 49) sleep_until(mono_now() + 200ms, {});  // Only minutes may wait to be decoded.
    }
  }

  std::string wait_for_problem(const std::string& kind) const {
    for (const MonoTime deadline = mono_now() + 1min; mono_now() < deadline; sleep_until(mono_now() + 20ms, {})) {
      const Problems found = transcriber->problems();
      if (found.empty() ? kind.empty() : found[0].kind == kind) return found.empty() ? "none" : found[0].message;
    }
    return "";
  }

  void expect_problems_to_end() {
    transcriber->end_stream();  // Or a slow run is told that the camera has fallen silent.
    EXPECT_EQ(wait_for_problem(""), "none");
  }

  std::ptrdiff_t files() const {
    return std::ranges::count_if(std::filesystem::recursive_directory_iterator(folder.path()),
                                 [](const auto& entry) { return entry.is_regular_file(); });
  }

  /// One in each ten of so many seconds.
  void expect_every_alarm(int seconds) {
    std::vector<double> expected;
    for (int second = 5; second < seconds; second += 10) expected.push_back(second);
    EXPECT_THAT(alarms_until(expected.back()), ::testing::Pointwise(::testing::DoubleNear(0.05), expected));
  }

  std::vector<double> alarms_until(double last) {
    for (const MonoTime deadline = mono_now() + 2min; mono_now() < deadline; sleep_until(mono_now() + 20ms, {})) {
      const std::scoped_lock lock(mutex);
      if (!alarms.empty() && alarms.back() > last - 1) return alarms;
    }
    return {};
  }
};

TEST_F(AudioTranscriberTest, SoundWaitsOnDiskAndIsHeardLaterAtItsOwnTime) {
  play(600);
  EXPECT_THAT(wait_for_problem("transcription.behind"), ::testing::HasSubstr("come late"));
  EXPECT_GT(files(), 0);
  EXPECT_TRUE(transcriber->is_behind());
  parrot->let_go = true;
  expect_every_alarm(600);
  EXPECT_EQ(transcriber->ledger().counts.evicted, 0);
  expect_problems_to_end();
  EXPECT_FALSE(transcriber->is_behind());
}

TEST_F(AudioTranscriberTest, WhatWaitsAtAStopIsHeardOnceByTheNextRun) {
  play(60);
  wait_for_problem("transcription.behind");
  transcriber->finish();
  transcriber.reset();
  transcriber.emplace("gate", settings, services);
  parrot->let_go = true;
  alarms_until(15);
  transcriber.reset();
  transcriber.emplace("gate", settings, services);
  expect_every_alarm(60);
}

TEST_F(AudioTranscriberTest, AFailureIsToldAndItsSoundIsTriedAgain) {
  parrot->failures = 1;
  parrot->let_go = true;
  play(20);
  EXPECT_THAT(wait_for_problem("transcription.failing"), ::testing::HasSubstr("the model broke"));
  expect_every_alarm(20);
  expect_problems_to_end();
}

TEST_F(AudioTranscriberTest, AFailureEndsWithoutWordsOnceItsSoundHasPassed) {
  parrot->failures = 1;
  parrot->let_go = parrot->mute = true;
  play(10);
  EXPECT_THAT(wait_for_problem("transcription.failing"), ::testing::HasSubstr("the model broke"));
  play(120);
  expect_problems_to_end();
}

TEST_F(AudioTranscriberTest, SoundIsDeletedWithTranscription) {
  play(10);
  transcriber->stop();
  EXPECT_GT(files(), 0);
  transcriber.emplace("gate", settings, services).configure({});
  EXPECT_EQ(files(), 0);
}

TEST_F(AudioTranscriberTest, SoundWaitsForACameraThatIsGoneButNotForEver) {
  const auto stay_away = [&](std::chrono::days time) {
    keep_sound_of(folder.path(), {});
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path()))
      last_write_time(entry, last_write_time(entry) - time);
    keep_sound_of(folder.path(), {});
  };
  play(10);
  transcriber.reset();
  for (int round = 0; round < 2; ++round) {
    stay_away(absent_sound_life - std::chrono::days(1));
    EXPECT_EQ(Backlog(folder.path(), "gate", {}).untaken(), 10s);
  }
  stay_away(absent_sound_life + std::chrono::days(1));
  EXPECT_EQ(files(), 0);
}

TEST_F(AudioTranscriberTest, SavedSoundIsBoundedAndTheOldestGoes) {
  constexpr std::size_t file_bytes = 10 * media::speech_rate;
  Backlog backlog(folder.path(), "yard", [&](std::uint64_t bytes) { return bytes <= 4 * file_bytes; });
  const std::vector<float> five_seconds(5 * media::speech_rate);
  for (int count = 0; count < 8; ++count) backlog.add(five_seconds, origin + 5s * count);
  EXPECT_FALSE(backlog.save(Backlog::Extent::whole_files));
  EXPECT_EQ(backlog.shrink_to(2 * file_bytes, 1h), 2);
  EXPECT_EQ(files(), 4);
  EXPECT_EQ(backlog.shrink_to(2 * file_bytes, 25s), 1);
  EXPECT_EQ(files(), 3);
  EXPECT_EQ(backlog.take().value().time, origin + 15s);
}

TEST_F(AudioTranscriberTest, WithNoRoomOnTheDiskTheLossIsCountedAndTold) {
  room = false;
  play(600);
  EXPECT_THAT(wait_for_problem("transcription.lost"), ::testing::HasSubstr("skipped"));
  parrot->let_go = true;
  const std::vector<double> heard = alarms_until(595);
  const sched::Counts counts = transcriber->ledger().counts;
  EXPECT_TRUE(counts.balances() && counts.evicted > 0 && counts.offered == 600);
  EXPECT_EQ(files(), 0);
  ASSERT_GE(heard.size(), 45);
  for (const double time : heard) EXPECT_NEAR(std::fmod(time, 10), 5, 0.05);
}

}  // namespace
}  // namespace watchword::audio
