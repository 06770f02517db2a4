#include "hearing/ear.hpp"

#include <gmock/gmock.h>

#include <latch>

#include "base/wait.hpp"
#include "media/ffmpeg.hpp"
#include "media/sound.hpp"
#include "speech/service.hpp"
#include "speech/testing.hpp"

namespace watchword::hearing {
namespace {

using namespace std::chrono_literals;

/// Hears "help" where the sound first gets loud, once it is let go.
struct Parrot final : speech::Recognizer {
  std::span<const speech::Language> languages() const override { return known; }

  Result<speech::Transcript> recognize(std::span<const float> samples, const speech::Request& /*request*/,
                                       Effort /*effort*/, std::stop_token /*stop*/) const override {
    gate.wait();
    const auto loud = std::ranges::find_if(samples, [](float sample) { return sample > 0.1F; }) - samples.begin();
    const Duration start(loud * 1'000'000 / media::speech_rate);
    return speech::Transcript{.segments = {{start, start + 1s, " help", {{start, start + 1s, " help"}}}}};
  }

  std::vector<speech::Language> known{{"en", "english"}};
  std::latch gate{1};
};

struct EarTest : ::testing::Test {
  std::shared_ptr<Parrot> parrot = std::make_shared<Parrot>();
  std::unique_ptr<speech::Service> service =
      speech::start_service({.load = [this](const auto&, const auto&) { return parrot; },
                             .voice = std::make_shared<testing::LoudnessAsVoice>()});
  std::mutex mutex;
  std::vector<double> alarms;
  Services services{service.get(),
                    [this](const store::Event& event) {
                      const std::scoped_lock lock(mutex);
                      if (event.type == "watchword") alarms.push_back(event.media_time.value());
                    },
                    [](auto&&...) {}, [](auto&&) { return false; }, [] {}};
  Ear ear{"gate", {.enabled = true, .watchwords = {"help"}}, services};

  /// A packet a second, of which every tenth is loud.
  void play(int seconds) {
    AVCodecParameters parameters{.codec_type = AVMEDIA_TYPE_AUDIO, .codec_id = AV_CODEC_ID_PCM_F32LE};
    parameters.sample_rate = media::speech_rate;
    av_channel_layout_default(&parameters.ch_layout, 1);
    const auto format = media::sound_format_of(parameters);
    const std::vector<float> tone = testing::tone_and_silence({1});
    const std::size_t bytes = tone.size() * sizeof(float);
    for (int second = 0; second < seconds; ++second) {
      media::PacketHandle data(av_packet_alloc());
      av_new_packet(data.get(), static_cast<int>(bytes));
      std::fill_n(data->data, bytes, 0);
      if (second % 10 == 5) std::memcpy(data->data, tone.data(), bytes);
      ear.add({std::move(data), format, bytes, MediaTime(std::chrono::seconds(second))});
    }
  }

  std::vector<double> alarms_until(double last) {
    for (const MonoTime deadline = mono_now() + 2min; mono_now() < deadline; sleep_until(mono_now() + 20ms, {})) {
      const std::scoped_lock lock(mutex);
      if (!alarms.empty() && alarms.back() > last - 1) return alarms;
    }
    return {};
  }
};

TEST_F(EarTest, SpeechThatHadToWaitIsHeardLaterAtItsOwnTime) {
  play(60);
  parrot->gate.count_down();
  EXPECT_THAT(alarms_until(55), ::testing::Pointwise(::testing::DoubleNear(0.05), {5, 15, 25, 35, 45, 55}));
  EXPECT_EQ(ear.ledger().counts.evicted, 0);
}

TEST_F(EarTest, PastItsBacklogTheLossIsCountedAndTold) {
  play(400);
  while (ear.problem() == "") sleep_until(mono_now() + 20ms, {});
  EXPECT_THAT(ear.problem().value(), ::testing::HasSubstr("too far behind"));
  parrot->gate.count_down();
  const std::vector<double> heard = alarms_until(395);
  const sched::Counts counts = ear.ledger().counts;
  EXPECT_TRUE(counts.balances() && counts.evicted > 0 && counts.offered == 400);
  ASSERT_GE(heard.size(), 25);
  for (const double time : heard) EXPECT_NEAR(std::fmod(time, 10), 5, 0.05);
}

}  // namespace
}  // namespace watchword::hearing
