#include "speech/service/service.hpp"

#include <gmock/gmock.h>

#include <future>
#include <latch>
#include <random>
#include <thread>

#include "base/testing.hpp"
#include "base/wait.hpp"
#include "infer/testing.hpp"
#include "speech/segments.hpp"
#include "speech/service/testing.hpp"
#include "speech/service/window.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::Field;

/// Says a window's length in whole seconds. A request's prompt can make it hang, fail or throw.
class Stopwatch final : public Recognizer {
 public:
  std::span<const Language> languages() const override { return languages_; }

  Result<Recognition> recognize(std::span<const float> samples, const Request& request, const Guidance& /*guidance*/,
                                std::stop_token stop) const override {
    if (request.prompt == "throw") throw std::runtime_error("on purpose");
    if (request.prompt == "fail") return fail(Fault::invalid, "the model failed to run");
    if (request.prompt == "hang") {
      hanging = true;
      hanging.notify_all();
      sleep_until(mono_now() + 1h, stop);
      return fail(Fault::cancelled, "stopped");
    }
    const auto loud = std::ranges::count_if(samples, [](float sample) { return std::abs(sample) > 0.1F; });
    const Word word{{}, duration_of(std::ssize(samples)), std::to_string((loud + 8000) / media::speech_rate), 1};
    return Recognition{"en", {{"en", 1}}, {with_words({}, {&word, 1})}};
  }

  mutable std::atomic<bool> hanging = false;

 private:
  std::vector<Language> languages_{{"en", "english"}};
};

std::string pcm_of(const std::vector<double>& seconds) {
  return testing::raw_bytes(testing::tone_and_silence(seconds));
}

/// In Sun's format, whose header is the shortest: 8-bit, 16 kHz, one channel.
std::string file_of(const std::vector<double>& seconds) {
  std::string bytes(".snd\0\0\0\x18\xFF\xFF\xFF\xFF\0\0\0\2\0\0\x3E\x80\0\0\0\1", 24);
  for (const float sample : testing::tone_and_silence(seconds)) bytes += static_cast<char>(sample * 127);
  return bytes;
}

std::vector<std::string> texts_of(const Transcript& transcript) {
  std::vector<std::string> texts;
  texts.reserve(transcript.segments.size());
  for (const Segment& segment : transcript.segments) texts.push_back(segment.text);
  return texts;
}

struct ServiceTest : ::testing::Test {
  void start(int threads, config::Speech settings = {}) {
    service = start_service({.settings = std::move(settings),
                             .load = [this](const auto&, const auto&) { return recognizer; },
                             .spool = folder.path(),
                             .threads = threads,
                             .voice = std::make_shared<testing::LoudnessAsVoice>()});
  }

  std::future<Result<Transcript>> submit(const std::string& bytes, Job job = {}) {
    std::promise<Result<Transcript>> promise;
    auto future = promise.get_future();
    job.done = [told = std::move(promise)](Result<Transcript> result) mutable { told.set_value(std::move(result)); };
    auto upload = service->begin_upload(bytes.size());
    if (const auto stored = upload.and_then([&](const auto& it) { return it->append(bytes); }); !stored) {
      job.done(std::unexpected(stored.error()));
    } else {
      service->submit(std::move(*upload), std::move(job));
    }
    return future;
  }

  void TearDown() override {
    service->stop(mono_now());
    for (const auto& [name, ledger] : service->ledgers()) {
      EXPECT_TRUE(ledger.counts.balances()) << name;
      EXPECT_EQ(ledger.counts.queued + ledger.counts.running, 0) << name;
    }
  }

  testing::TemporaryFolder folder;
  std::shared_ptr<Stopwatch> recognizer = std::make_shared<Stopwatch>();
  std::unique_ptr<Service> service;
};

TEST_F(ServiceTest, WindowsThatRunSideBySideAreGivenInOrder) {
  start(3);
  const Transcript transcript = submit(file_of({3, 3, 9, 3, 1, 3, 7, 3, 2})).get().value();
  EXPECT_THAT(texts_of(transcript), ElementsAre("3", "9", "1", "7", "2"));
  EXPECT_EQ(transcript.duration, 34s);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(ServiceTest, AnExceptionFailsItsOwnJobAlone) {
  start(1);
  EXPECT_EQ(submit(file_of({1}), {.request = {.prompt = "throw"}}).get().error().fault, Fault::internal);
  EXPECT_THAT(texts_of(submit(file_of({1})).get().value()), ElementsAre("1"));
}

TEST_F(ServiceTest, AFailingModelIsAProblemUntilItNextWorksAndABadFileIsNone) {
  start(1);
  EXPECT_FALSE(submit("not sound").get());
  EXPECT_THAT(service->problems(), ElementsAre());

  EXPECT_FALSE(submit(file_of({1}), {.request = {.prompt = "throw"}}).get());
  EXPECT_TRUE(submit(file_of({0, 1})).get());  // Silence does not reach the model, so it proves nothing.
  ASSERT_THAT(service->problems(), ElementsAre(Field(&Problem::kind, "speech.failing")));
  EXPECT_THAT(service->problems().front().message, ::testing::HasSubstr("on purpose"));
  EXPECT_EQ(submit(file_of({1}), {.request = {.prompt = "fail"}}).get().error().fault, Fault::internal);
  EXPECT_THAT(service->problems().at(0).message, ::testing::HasSubstr("failed to run"));

  EXPECT_TRUE(submit(file_of({1})).get());
  EXPECT_THAT(service->problems(), ElementsAre());
}

TEST_F(ServiceTest, AModelThatDoesNotLoadIsAProblem) {
  service = start_service({.load = [](const auto&, const auto&) { return fail(Fault::not_found, "no such folder"); },
                           .spool = folder.path(),
                           .voice = std::make_shared<testing::LoudnessAsVoice>()});
  EXPECT_EQ(submit(file_of({1})).get().error().fault, Fault::unavailable);
  EXPECT_THAT(service->problems(), ElementsAre(Field(&Problem::kind, "speech.model")));
}

TEST_F(ServiceTest, JobsAreRefusedAndCancelledWhileEveryWorkerIsBusy) {
  start(1, {.max_upload_bytes = 100'000, .max_jobs = 2});
  std::stop_source stop_running;
  std::stop_source stop_waiting;
  auto running = submit(file_of({1}), {.request = {.prompt = "hang"}, .stop = stop_running.get_token()});
  recognizer->hanging.wait(false);
  EXPECT_EQ(submit("not sound").get().error().fault, Fault::invalid);
  EXPECT_EQ(submit(file_of({7})).get().error().fault, Fault::too_large);

  auto waiting = submit(file_of({1}), {.stop = stop_waiting.get_token()});
  EXPECT_EQ(submit(file_of({1})).get().error().fault, Fault::overloaded);
  stop_waiting.request_stop();
  EXPECT_EQ(waiting.get().error().fault, Fault::cancelled);
  stop_running.request_stop();
  EXPECT_EQ(running.get().error().fault, Fault::cancelled);
  EXPECT_TRUE(submit(file_of({1})).get());
}

TEST_F(ServiceTest, ADeadlineEndsAJobAndLowPriorityIsRefusedWhileItIsGivenUp) {
  start(1);
  ASSERT_TRUE(submit(file_of({1})).get());
  const Request pressed{.prompt = "hang", .urgency = {.deadline = mono_now() + 300ms}};
  EXPECT_THAT(submit(file_of({1}), {.request = pressed}).get().error().fault,
              ::testing::AnyOf(Fault::expired, Fault::overloaded));

  service->give_up_low_priority(true);
  EXPECT_EQ(service->begin_upload(100, {sched::Priority::low}).error().fault, Fault::overloaded);
  EXPECT_TRUE(service->begin_upload(100));
}

TEST_F(ServiceTest, AStreamLosesNoFinalHoweverFastItIsFed) {
  start(2);
  Transcript finals;
  std::promise<Result<Duration>> ended;
  const auto stream =
      service->open_stream({}, {.encoding = media::PcmFormat::Encoding::f32},
                           {.partial = [](const Transcript&) {},
                            .final = [&](const Transcript& said) { finals.segments.push_back(said.segments.at(0)); },
                            .done = [&](const Result<Duration>& length) { ended.set_value(length); }});
  const std::string pcm = pcm_of({2, 1, 5, 1, 1, 1, 4, 1, 3});
  for (std::size_t at = 0; at < pcm.size(); at += 33'333) {
    std::promise<void> ready;
    const auto room = ready.get_future();
    (*stream)->feed(pcm.substr(at, 33'333), [told = std::move(ready)]() mutable { told.set_value(); });
    room.wait();
  }
  (*stream)->finish();
  EXPECT_EQ(ended.get_future().get(), 19s);
  EXPECT_THAT(texts_of(finals), ElementsAre("2", "5", "1", "4", "3"));
  service->stop(mono_now());
}

TEST_F(ServiceTest, EveryJobIsAnsweredWhateverIsCancelledOrStopped) {
  start(2, {.max_jobs = 12});
  const std::string file = file_of({0.5});
  std::latch halfway(3);
  std::vector<std::jthread> clients;
  clients.reserve(3);
  for (int seed = 0; seed < 3; ++seed) {
    clients.emplace_back([&, seed] {
      std::mt19937 chance(seed);
      std::vector<std::future<Result<Transcript>>> answers;
      for (int count = 0; count < 20; ++count) {
        std::stop_source source;
        answers.push_back(
            submit(file, {.request = {.prompt = chance() % 9 == 0 ? "hang" : ""}, .stop = source.get_token()}));
        if (chance() % 3 == 0) source.request_stop();
        if (count == 10) halfway.count_down();
      }
      for (auto& answer : answers) EXPECT_NO_THROW(std::ignore = answer.get());
    });
  }
  halfway.wait();
  service->stop(mono_now());
  clients.clear();
  EXPECT_EQ(service->ledgers().front().ledger.counts.offered, 60);
}

}  // namespace
}  // namespace watchword::speech
