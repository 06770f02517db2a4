#include "camera/audio/transcriber.hpp"

#include <pthread.h>

#include "base/log.hpp"
#include "base/wait.hpp"
#include "camera/audio/speech_events.hpp"
#include "speech/segments.hpp"
#include "speech/service/service.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::audio {
namespace {

using namespace std::chrono_literals;

constexpr Duration round_interval = 80ms;
constexpr Duration largest_feed = 5s;
constexpr Duration reopening_pause = 2s;
constexpr Duration longest_sentence = 10s;

/// With no sound for this long, the utterance in hand is over; with none for the second, the user is told.
constexpr Duration lull = 1s;
constexpr Duration longest_silence = 10s;

/// More than a stream holds without an answer. Silence gets none, so sound older than this counts as heard.
constexpr Duration longest_unanswered = 90s;

/// With more than this waiting, it goes to disk and the user is told.
constexpr Duration far_behind = 20s;
constexpr Duration loss_shown_for = 10min;

/// A stream that takes nothing for this long is full, and so is ten seconds or more behind by itself.
constexpr Duration longest_stall = 2s;

/// At the end, sound is saved if its words have not come by then. A stop may be cut short soon after.
constexpr Duration time_for_last_words = 400ms;

/// Sound on which the recogniser fails this often is given up, lest it hold up all that follows.
constexpr int most_failures = 3;

bool is_loading(const speech::Service* speech) {
  return speech != nullptr && speech->model().state == infer::ModelStatus::State::loading;
}

std::size_t cost_of(const media::SoundPacket& packet) {
  constexpr std::size_t overhead = 400;
  return packet.bytes + overhead;
}

}  // namespace

/// One stream of the speech service, for the transcriber's thread.
class AudioTranscriber::Session {
 public:
  explicit Session(AudioTranscriber& transcriber) : transcriber_(transcriber) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { transcriber_.backlog_.rewind(); }

  Result<> open(const config::Transcription& settings) {
    if (transcriber_.services_.speech == nullptr)
      return fail(Fault::unavailable, "speech is turned off on this server; see `speech.enabled`");
    const auto post = [mailbox = mailbox_](const auto& change) {
      const std::scoped_lock lock(mailbox->mutex);
      change(mailbox->contents);
    };
    speech::Listener listener{
        .partial =
            [post](const speech::Transcript& guess) {
              post([&](auto& mail) {
                mail.guess = "";
                for (const speech::Segment& segment : guess.segments) *mail.guess += segment.text;
              });
            },
        .final =
            [post](const speech::Transcript& words) {
              post([&](auto& mail) {
                mail.finals.push_back({words.segments});
                mail.guess.reset();
              });
            },
        .done = [post](const Result<Duration>& ending) { post([&](auto& mail) { mail.ending = ending; }); },
        .wants_partial = [watched = watched_] { return watched->load(); },
        .pause = [post](Duration end) { post([&](auto& mail) { mail.finals.push_back({{}, end}); }); }};
    const speech::Request request{.language = settings.language,
                                  .speakers = settings.speakers ? std::optional(0) : std::nullopt};
    return transcriber_.services_.speech
        ->open_stream(request, {.encoding = media::PcmFormat::Encoding::f32}, std::move(listener))
        .transform([&](std::unique_ptr<speech::Stream> stream) { stream_ = std::move(stream); });
  }

  /// Fails once the stream has ended.
  Result<> deliver() {
    std::unique_lock lock(mailbox_->mutex);
    const Mailbox::Contents mail = std::exchange(mailbox_->contents, {});
    lock.unlock();
    for (const auto& [segments, pause] : mail.finals) {
      take_final(segments);
      if (pause) end_utterance(*pause);
    }
    if (mail.guess || (!mail.finals.empty() && !unwritten_.empty())) {
      const std::string text = speech::one_line(speech::plain_text(unwritten_) + mail.guess.value_or(""));
      transcriber_.services_.caption(transcriber_.camera_, text, false);
    }
    if (!mail.ending) return {};
    if (*mail.ending) settle(splicer_.length());
    return std::unexpected(mail.ending->error_or(Error{Fault::cancelled}));
  }

  /// `quiet`: no more sound is coming for now. `last`: or ever.
  void feed(bool quiet, bool last) {
    if (finished_ || !mailbox_->room) return;
    settle(splicer_.length() - longest_unanswered);
    const MonoTime now = mono_now();
    bool fresh = true;
    const Duration before = splicer_.length();
    while (splicer_.length() - before < largest_feed) {
      const auto piece = transcriber_.backlog_.take();
      if (!piece) break;
      for (std::uint64_t count = 0; count < piece->packets; ++count) {
        transcriber_.ledger_.start(now - piece->since);
        transcriber_.ledger_.finish(piece->samples.empty() ? sched::Outcome::failed : sched::Outcome::completed, {});
      }
      fresh = fresh && now - piece->since < lull && piece->packets > 0;
      splicer_.add(piece->samples, piece->time);
      marks_.push_back({splicer_.length(), piece->position, transcriber_.backlog_.taken()});
    }
    // Guesses make words final sooner, for a viewer or a watchword. That is of no use for what was said long ago.
    *watched_ = fresh && (!watchwords().empty() || transcriber_.services_.watched(transcriber_.camera_));
    if (splicer_.length() == before && quiet) splicer_.pause();
    if (const std::vector<float> samples = splicer_.take(); !samples.empty()) {
      mailbox_->room = false;
      fed_ = now;
      stream_->feed({reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(float)},
                    [mailbox = mailbox_] { mailbox->room = true; });
    }
    // With more waiting, the stream is left open: to end it here would cut an utterance in two.
    finished_ = last && transcriber_.backlog_.untaken() == Duration();
    if (finished_) stream_->finish();
  }

  bool is_stalled() const { return !mailbox_->room && mono_now() - fed_ > longest_stall; }

 private:
  /// Where a piece of the backlog ends on the spliced stream.
  struct Mark {
    Duration end;
    std::int64_t from;
    std::int64_t to;
  };

  std::vector<std::string> watchwords() const {
    const std::scoped_lock lock(transcriber_.mutex_);
    return transcriber_.settings_.watchwords;
  }

  /// Watchwords are raised at once. The words wait for the end of their sentence, so that a search finds it whole.
  void take_final(const std::vector<speech::Segment>& segments) {
    for (events::Event& event : watchword_events(transcriber_.camera_, segments, splicer_, spotter_, watchwords()))
      transcriber_.services_.event(std::move(event));
    speech::append_segments(unwritten_, segments, true);
    transcriber_.recognition_fault_.clear();
    if (unwritten_.empty()) return;
    const speech::Segment& last = unwritten_.back();
    const bool is_whole = speech::ends_sentence(last.text) || last.end - last.start > longest_sentence;
    write(unwritten_.size() - (is_whole ? 0 : 1));
  }

  void end_utterance(Duration end) {
    write(unwritten_.size());
    settle(end);
  }

  void write(std::size_t count) {
    if (count == 0) return;
    const auto whole = std::span(unwritten_).first(count);
    for (events::Event& event : speech_events(transcriber_.camera_, whole, splicer_))
      transcriber_.services_.event(std::move(event));
    transcriber_.services_.caption(transcriber_.camera_, speech::text_with_speakers(whole), true);
    settle(whole.back().end);
    unwritten_.erase(unwritten_.begin(), unwritten_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  /// The words are known up to this place on the spliced stream.
  void settle(Duration offset) {
    for (; !marks_.empty() && marks_.front().end <= offset; marks_.pop_front())
      transcriber_.backlog_.settle(marks_.front().to);
    if (marks_.empty()) return;
    const Mark& mark = marks_.front();
    transcriber_.backlog_.settle(
        std::max(mark.from, mark.to - (mark.end - offset).count() * media::speech_rate / 1'000'000));
  }

  /// What the speech service has said, which it may go on saying after the session has gone. The stream takes no more
  /// sound than it has room for, which bounds this.
  struct Mailbox {
    struct Final {
      std::vector<speech::Segment> segments;
      std::optional<Duration> pause;
    };

    struct Contents {
      std::vector<Final> finals;
      std::optional<std::string> guess;
      std::optional<Result<Duration>> ending;
    };

    std::mutex mutex;
    Contents contents;
    std::atomic<bool> room = true;
  };

  AudioTranscriber& transcriber_;
  const std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  const std::shared_ptr<std::atomic<bool>> watched_ = std::make_shared<std::atomic<bool>>();
  std::unique_ptr<speech::Stream> stream_;
  SoundSplicer splicer_;
  std::deque<Mark> marks_;
  Spotter spotter_;
  std::vector<speech::Segment> unwritten_;
  MonoTime fed_;
  bool finished_ = false;
};

AudioTranscriber::AudioTranscriber(std::string camera, const config::Transcription& settings, const Services& services)
    : camera_(std::move(camera)), services_(services), backlog_(services.folder, camera_, services.has_room) {
  if (!settings.enabled) backlog_.clear();
  configure(settings);
}

void AudioTranscriber::configure(const config::Transcription& settings) {
  std::unique_lock lock(mutex_);
  const config::Transcription before = std::exchange(settings_, settings);
  if (settings.enabled == before.enabled && settings.language == before.language &&
      settings.speakers == before.speakers)
    return;
  if (last_heard_) last_heard_ = mono_now();
  lock.unlock();
  thread_ = {};
  opening_fault_ = recognition_fault_ = decoding_fault_ = saving_fault_ = "";
  if (settings.enabled) {
    thread_ = std::jthread([this, settings](const std::stop_token& stop) { run(stop, settings); });
    return;
  }
  ledger_.drop(sched::Dropped::cancelled, backlog_.clear());
  lock.lock();
  last_lost_.reset();
  problem_ = {};
}

void AudioTranscriber::begin_stream() {
  const std::scoped_lock lock(mutex_);
  last_heard_ = mono_now();
}

void AudioTranscriber::end_stream() {
  const std::scoped_lock lock(mutex_);
  last_heard_.reset();
}

void AudioTranscriber::add(const media::SoundPacket& packet) {
  const std::scoped_lock lock(mutex_);
  if (!settings_.enabled || finishing_since_) return;
  last_heard_ = mono_now();
  ledger_.accept();
  arrivals_.push_back({packet, *last_heard_});
  arrived_bytes_ += cost_of(packet);
  for (; arrived_bytes_ > max_backlog_bytes; arrivals_.pop_front()) {
    arrived_bytes_ -= cost_of(arrivals_.front().packet);
    ledger_.drop(sched::Dropped::evicted);
    last_lost_ = last_heard_;
  }
}

void AudioTranscriber::finish() {
  const std::scoped_lock lock(mutex_);
  if (!finishing_since_) finishing_since_ = mono_now();
}

void AudioTranscriber::stop() {
  finish();
  thread_ = {};
}

std::optional<std::string> AudioTranscriber::problem() const {
  const std::scoped_lock lock(mutex_);
  return settings_.enabled ? std::optional(problem_.message) : std::nullopt;
}

Problems AudioTranscriber::problems() const {
  const std::scoped_lock lock(mutex_);
  if (problem_.kind.empty()) return {};
  Problem problem = problem_;
  problem.camera = camera_;
  problem.message = formatted("The camera \"{}\" is not fully transcribed: {}.", camera_, problem.message);
  return {problem};
}

void AudioTranscriber::run(const std::stop_token& stop, const config::Transcription& settings) {
  pthread_setname_np(pthread_self(), "transcriber");
  std::optional<Session> session;
  for (MonoTime next_opening; sleep_until(mono_now() + round_interval, stop);) {
    std::unique_lock lock(mutex_);
    const MonoTime now = mono_now();
    const bool quiet = !last_heard_ || now - *last_heard_ > lull;
    const std::optional<MonoTime> finishing = finishing_since_;
    lock.unlock();
    decode_arrivals();

    if (session) {
      if (const Result<> going = session->deliver(); !going) {
        if (!finishing) retry_after(going.error());
        session.reset();
        next_opening = now + reopening_pause;
      }
    } else if (!finishing && now >= next_opening && !is_loading(services_.speech)) {
      opening_fault_ = session.emplace(*this).open(settings).error_or(Error()).message;
      if (!opening_fault_.empty()) session.reset();
      next_opening = now + reopening_pause;
    }
    if (session) session->feed(quiet, finishing.has_value());
    if (backlog_.settled() > failed_until_) recognition_fault_.clear();
    // What is unsettled is no measure of this, since silence gets no answer.
    behind_ = services_.speech != nullptr && (backlog_.untaken() > far_behind || (session && session->is_stalled()));
    store_backlog(finishing && (!session || now > *finishing + time_for_last_words));
    if (!finishing) report(diagnose());
  }
  behind_ = false;
  if (session) std::ignore = session->deliver();
  session.reset();
  decode_arrivals();
  if (const std::scoped_lock lock(mutex_); !settings_.enabled) return;
  store_backlog(true);
  if (!saving_fault_.empty()) log::error("camera \"{}\": sound that waits is not saved: {}", camera_, saving_fault_);
}

void AudioTranscriber::decode_arrivals() {
  std::unique_lock lock(mutex_);
  const auto arrived = std::exchange(arrivals_, {});
  arrived_bytes_ = 0;
  lock.unlock();
  // With speech turned off, it would wait for ever.
  if (services_.speech == nullptr) return ledger_.drop(sched::Dropped::cancelled, arrived.size());
  for (const Waiting& waiting : arrived) {
    std::vector<float> samples;
    const Result<> decoded = decoder_.decode(waiting.packet, samples);
    decoding_fault_ = decoded.error_or(Error()).message;
    if (!samples.empty()) {
      backlog_.add(samples, waiting.packet.time);
      continue;
    }
    ledger_.start(mono_now() - waiting.since);
    ledger_.finish(decoded ? sched::Outcome::completed : sched::Outcome::failed, {});
  }
}

void AudioTranscriber::store_backlog(bool all) {
  const bool due = all || backlog_.untaken() > far_behind;
  const Result<> saved = due ? backlog_.save(all ? Backlog::Extent::all : Backlog::Extent::whole_files) : Result<>();
  saving_fault_ = saved.error_or(Error()).message;
  if (const auto packets = backlog_.shrink_to(max_backlog_bytes, longest_backlog)) {
    ledger_.drop(sched::Dropped::evicted, *packets);
    const std::scoped_lock lock(mutex_);
    last_lost_ = mono_now();
  }
}

/// The stream has failed, and the next one gets what it had not answered.
void AudioTranscriber::retry_after(const Error& failure) {
  recognition_fault_ = failure.message;
  failed_until_ = backlog_.taken();
  failures_ = std::exchange(failed_at_, backlog_.settled()) == backlog_.settled() ? failures_ + 1 : 1;
  // What is unavailable or overloaded is no fault of the sound.
  if (failures_ < most_failures || failure.fault == Fault::unavailable || failure.fault == Fault::overloaded) return;
  backlog_.settle(backlog_.taken());
  const std::scoped_lock lock(mutex_);
  last_lost_ = mono_now();
}

Problem AudioTranscriber::diagnose() const {
  std::unique_lock lock(mutex_);
  const bool no_sound = last_heard_ && mono_now() - *last_heard_ > longest_silence;
  const bool lost = last_lost_ && mono_now() - *last_lost_ < loss_shown_for;
  lock.unlock();
  const auto problem = [](const std::string& kind, std::string cause, std::string advice, Problem::Severity severity) {
    return Problem{"transcription." + kind, {}, {}, std::move(cause), std::move(advice), severity};
  };
  using enum Problem::Severity;
  const std::string relief = "Use a smaller speech model, transcribe fewer cameras, or give the server more cores.";
  for (const std::string* fault : {&opening_fault_, &recognition_fault_, &decoding_fault_}) {
    if (!fault->empty())
      return problem("failing", *fault, "Mend that, or turn the camera's transcription off.", failure);
  }
  if (lost) {
    return problem("lost", "some of its sound was skipped in the last ten minutes",
                   "Free some space in the data folder, and look at the log. " + relief, failure);
  }
  if (!saving_fault_.empty()) {
    return problem("behind", "transcription is behind, and the sound waits in memory because " + saving_fault_,
                   "Free some space in the data folder. " + relief, failure);
  }
  if (backlog_.untaken() > far_behind) {
    return is_loading(services_.speech)
               ? problem("behind", "its sound waits for the speech model to load", "Wait for the model.", warning)
               : problem("behind", "transcription is behind, so words and watchwords come late", relief, warning);
  }
  if (!no_sound) return {};
  return problem("no_sound", "the camera sends no sound; turn on its microphone, or use a stream that has audio",
                 "Check the camera's audio settings, or turn its transcription off.", warning);
}

void AudioTranscriber::report(Problem problem) {
  std::unique_lock lock(mutex_);
  if (problem_ == problem) return;
  problem_ = std::move(problem);
  lock.unlock();
  services_.changed();
}

}  // namespace watchword::audio
