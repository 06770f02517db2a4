#include "hearing/ear.hpp"

#include <pthread.h>

#include "base/log.hpp"
#include "base/wait.hpp"
#include "hearing/scribe.hpp"
#include "media/sound.hpp"
#include "speech/formats.hpp"
#include "speech/service.hpp"

namespace watchword::hearing {
namespace {

using namespace std::chrono_literals;

constexpr Duration round_interval = 80ms;
constexpr Duration largest_piece = 5s;
constexpr Duration reopening_pause = 2s;

/// With no sound for this long, the utterance in hand is over; with none for the second, the user is told.
constexpr Duration lull = 1s;
constexpr Duration deafness = 10s;

std::size_t cost_of(const media::SoundPacket& packet) {
  constexpr std::size_t overhead = 400;
  return packet.bytes + overhead;
}

}  // namespace

/// One stream of the speech service, for the ear's thread.
class Ear::Session {
 public:
  explicit Session(Ear& ear) : ear_(ear) {}

  Result<> open(const std::string& language) {
    if (ear_.services_.speech == nullptr)
      return fail(Fault::unavailable, "speech is turned off on this server; see `speech.enabled`");
    const auto post = [mailbox = mailbox_](const auto& change) {
      const std::scoped_lock lock(mailbox->mutex);
      change(mailbox->contents);
    };
    speech::Listener listener{
        .partial =
            [post](const speech::Transcript& guess) {
              post([&](auto& mail) { mail.guess = speech::plain_text(guess.segments); });
            },
        .final =
            [post](const speech::Transcript& words) {
              post([&](auto& mail) {
                mail.finals.push_back(words);
                mail.guess.reset();
              });
            },
        .done = [post](const Result<Duration>& ending) { post([&](auto& mail) { mail.ending = ending; }); },
        .wants_partial = [watched = watched_] { return watched->load(); }};
    const speech::Request request{.language = language, .words = true, .many_speakers = true};
    return ear_.services_.speech
        ->open_stream(request, {.encoding = media::PcmFormat::Encoding::f32}, std::move(listener))
        .transform([&](std::unique_ptr<speech::Stream> stream) { stream_ = std::move(stream); });
  }

  /// Fails once the stream has ended.
  Result<> deliver() {
    std::unique_lock lock(mailbox_->mutex);
    const Mailbox::Contents mail = std::exchange(mailbox_->contents, {});
    lock.unlock();
    const Services& services = ear_.services_;
    for (const speech::Transcript& transcript : mail.finals) {
      lock = std::unique_lock(ear_.mutex_);
      const auto watchwords = ear_.settings_.watchwords;
      lock.unlock();
      for (store::Event& event : events_of(ear_.camera_, transcript, tape_, spotter_, watchwords))
        services.event(std::move(event));
      services.caption(ear_.camera_, speech::plain_text(transcript.segments), true);
    }
    if (mail.guess) services.caption(ear_.camera_, *mail.guess, false);
    if (!mail.ending) return {};
    return std::unexpected(mail.ending->error_or(Error{Fault::cancelled}));
  }

  /// `quiet`: no more sound is coming for now. `last`: or ever.
  void feed(bool quiet, bool last) {
    if (finished_ || !mailbox_->room) return;
    const std::vector<Waiting> taken = ear_.take(largest_piece);
    const MonoTime started = mono_now();
    // A guess at what was said long ago is of no use to a viewer.
    *watched_ = ear_.services_.watched(ear_.camera_) && (taken.empty() || started - taken.front().since < lull);
    for (const Waiting& waiting : taken) {
      ear_.ledger_.start(started - waiting.since);
      std::vector<float> samples;
      const Result<> decoded = decoder_.decode(waiting.packet, samples);
      tape_.add(samples, waiting.packet.time);
      problem_ = decoded.error_or(Error()).message;
      ear_.ledger_.finish(decoded ? sched::Outcome::completed : sched::Outcome::failed, mono_now() - started);
    }
    if (taken.empty() && quiet) tape_.pause();
    if (const std::vector<float> samples = tape_.take(); !samples.empty()) {
      mailbox_->room = false;
      stream_->feed({reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(float)},
                    [mailbox = mailbox_] { mailbox->room = true; });
    }
    finished_ = last;
    if (last) stream_->finish();
  }

  const std::string& problem() const { return problem_; }

 private:
  /// What the speech service has said, which it may go on saying after the session has gone. The stream takes no more
  /// sound than it has room for, which bounds this.
  struct Mailbox {
    struct Contents {
      std::vector<speech::Transcript> finals;
      std::optional<std::string> guess;
      std::optional<Result<Duration>> ending;
    };

    std::mutex mutex;
    Contents contents;
    std::atomic<bool> room = true;
  };

  Ear& ear_;
  const std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  const std::shared_ptr<std::atomic<bool>> watched_ = std::make_shared<std::atomic<bool>>();
  std::unique_ptr<speech::Stream> stream_;
  media::SoundDecoder decoder_;
  Tape tape_;
  Spotter spotter_;
  bool finished_ = false;
  std::string problem_;
};

Ear::Ear(std::string camera, const Settings& settings, const Services& services)
    : camera_(std::move(camera)), services_(services) {
  configure(settings);
}

void Ear::configure(const Settings& settings) {
  std::unique_lock lock(mutex_);
  const Settings before = std::exchange(settings_, settings);
  if (settings.enabled == before.enabled && settings.language == before.language) return;
  if (last_heard_) last_heard_ = mono_now();
  lock.unlock();
  thread_ = {};
  if (settings.enabled) {
    thread_ = std::jthread([this, language = settings.language](const std::stop_token& stop) { run(stop, language); });
    return;
  }
  lock.lock();
  ledger_.drop(sched::Dropped::cancelled, std::exchange(backlog_, {}).size());
  backlog_bytes_ = 0;
  problem_.clear();
}

void Ear::begin_stream() {
  const std::scoped_lock lock(mutex_);
  last_heard_ = mono_now();
}

void Ear::end_stream() {
  const std::scoped_lock lock(mutex_);
  last_heard_.reset();
}

void Ear::add(const media::SoundPacket& packet) {
  const std::scoped_lock lock(mutex_);
  if (!settings_.enabled || finishing_) return;
  last_heard_ = mono_now();
  ledger_.accept();
  backlog_.push_back({packet, *last_heard_});
  backlog_bytes_ += cost_of(packet);
  for (; backlog_bytes_ > max_backlog_bytes; backlog_.pop_front()) {
    backlog_bytes_ -= cost_of(backlog_.front().packet);
    ledger_.drop(sched::Dropped::evicted);
    last_lost_ = last_heard_;
  }
}

void Ear::finish() {
  const std::scoped_lock lock(mutex_);
  finishing_ = true;
}

std::optional<std::string> Ear::problem() const {
  const std::scoped_lock lock(mutex_);
  return settings_.enabled ? std::optional(problem_) : std::nullopt;
}

void Ear::run(const std::stop_token& stop, const std::string& language) {
  pthread_setname_np(pthread_self(), "ear");
  std::optional<Session> session;
  Result<> health;
  for (MonoTime next_opening; sleep_until(mono_now() + round_interval, stop);) {
    std::unique_lock lock(mutex_);
    const MonoTime now = mono_now();
    const bool quiet = !last_heard_ || now - *last_heard_ > lull;
    const bool deaf = last_heard_ && now - *last_heard_ > deafness;
    const bool losing = last_lost_ && now - *last_lost_ < deafness;
    const bool finishing = finishing_;
    lock.unlock();

    if (session) {
      health = session->deliver();
    } else if (!finishing && now >= next_opening) {
      // A stream that is opened sooner would lose the sound it took, should the model fail to load.
      const bool loading =
          services_.speech != nullptr && services_.speech->model().state == infer::ModelStatus::State::loading;
      if (!loading) health = session.emplace(*this).open(language);
    }
    if (session && !health) {
      session.reset();
      next_opening = now + reopening_pause;
    }
    if (session) session->feed(quiet, finishing);

    if (finishing) continue;
    report(!health   ? health.error().message
           : losing  ? "transcription is too far behind, so the oldest sound is skipped"
           : deaf    ? "the camera sends no sound; turn on its microphone, or use a stream that has audio"
           : session ? session->problem()
                     : "");
  }
  if (session) std::ignore = session->deliver();
}

std::vector<Ear::Waiting> Ear::take(Duration most) {
  constexpr std::size_t most_packets = 1000;
  std::vector<Waiting> taken;
  const std::scoped_lock lock(mutex_);
  for (; !backlog_.empty() && taken.size() < most_packets; backlog_.pop_front()) {
    if (!taken.empty() && backlog_.front().packet.time - taken.front().packet.time > most) break;
    backlog_bytes_ -= cost_of(backlog_.front().packet);
    taken.push_back(std::move(backlog_.front()));
  }
  return taken;
}

void Ear::report(std::string problem) {
  std::unique_lock lock(mutex_);
  if (std::exchange(problem_, problem) == problem) return;
  lock.unlock();
  if (!problem.empty()) log::warning("camera \"{}\" is not fully transcribed: {}", camera_, problem);
  services_.changed();
}

}  // namespace watchword::hearing
