#include "speech/service/live_stream.hpp"

#include "media/mono_converter.hpp"
#include "speech/service/splitter.hpp"

namespace watchword::speech {
namespace {

constexpr Duration partial_interval = std::chrono::milliseconds(500);

/// A stream's utterances, from its bytes. One caller at a time.
class Utterances {
 public:
  Utterances(const VoiceModel& voice, media::PcmFormat format)
      : format_(format), splitter_(voice, Splitter::Pace::live) {}

  /// Only once wants_more().
  void give(std::string bytes, bool last) {
    bytes_ = std::move(bytes);
    used_ = 0;
    last_ = last;
  }

  /// Empty when the bytes run out, and after ten seconds of them, so that a large piece is heard in turns.
  Result<std::optional<Window>> next() {
    wants_more_ = false;
    for (int seconds = 0;; ++seconds) {
      auto window = splitter_.next();
      if (!window || *window || splitter_.ended() || seconds == 10) return window;
      wants_more_ = used_ == bytes_.size() && !last_;
      if (wants_more_) return std::nullopt;
      if (auto converted = convert_second(); !converted) return std::unexpected(converted.error());
    }
  }

  bool wants_more() const { return wants_more_; }
  const Splitter& splitter() const { return splitter_; }

 private:
  Result<> convert_second() {
    const std::string_view piece = std::string_view(bytes_).substr(used_, media::bytes_per_second(format_));
    used_ += piece.size();
    std::vector<float> samples;
    return converter_.add(piece, format_, samples).transform([&] {
      if (piece.empty()) converter_.flush(samples);
      splitter_.add(samples);
      if (piece.empty()) splitter_.end();
    });
  }

  media::PcmFormat format_;
  media::MonoConverter converter_;
  Splitter splitter_;
  std::string bytes_;
  std::size_t used_ = 0;
  bool last_ = false;
  bool wants_more_ = true;
};

/// A live turn hears what has arrived, and recognises an utterance if one has ended; they run one at a time, so finals
/// are in order. Beside it at most one partial runs and one waits.
class LiveTask final : public Task {
 public:
  LiveTask(Context& context, Admission::Permit permit, Request request, media::PcmFormat format, Listener listener)
      : Task(context, std::move(permit), std::move(request)), format_(format), listener_(std::move(listener)) {}

  void start() override {}

  void feed(std::string_view pcm, Action ready) {
    if (ending() || finishing_) return ready();
    arrived_ += pcm;
    ready_calls_.push_back(std::move(ready));
    release_client_if_room();
  }

  void finish() { finishing_ = true; }

 private:
  struct Guess {
    Window window;
    MonoTime offered;
  };

  void advance() override {
    if (length_) return complete();
    const std::size_t worth_a_turn = media::bytes_per_second(format_) / 32;
    if (!hearing_ && (backlog_ || finishing_ || arrived_.size() >= worth_a_turn)) {
      if (!due_) due_ = mono_now();
      want_turn(Turn::live, live_step());
    }
    if (guess_ && !partial_started_) {
      const sched::Seconds cost = context().workers.predict(to_seconds(guess_->window.end() - guess_->window.start()));
      want_turn(Turn::partial, {.priority = request().urgency.priority, .cost = cost, .continuation = true});
    }
  }

  /// Someone who is speaking now goes ahead of files. Sound that comes faster than it plays counts as a file.
  sched::JobOptions live_step() {
    const sched::Priority own = request().urgency.priority;
    if (heard_ - (mono_now() - opened_) > std::chrono::seconds(10)) {
      return {.priority = own, .cost = context().workers.predict(10), .continuation = true};
    }
    const auto raised = std::min(static_cast<sched::Priority>(std::to_underlying(own) + 1), sched::Priority::critical);
    return {.priority = raised, .cost = std::chrono::milliseconds(5), .continuation = true};
  }

  Work begin(Turn kind) override { return kind == Turn::live ? begin_live() : begin_partial(); }

  void release_client_if_room() {
    constexpr std::size_t most_bytes = 2'000'000;
    if (arrived_.size() >= std::min(10 * static_cast<std::size_t>(media::bytes_per_second(format_)), most_bytes))
      return;
    for (Action& ready : std::exchange(ready_calls_, {})) ready();
  }

  Work begin_live() {
    if (!utterances_) utterances_ = std::make_unique<Utterances>(*context().voice, format_);
    if (!backlog_) utterances_->give(std::exchange(arrived_, {}), finishing_);
    hearing_ = true;
    const auto waited = mono_now() - *std::exchange(due_, std::nullopt);
    release_client_if_room();
    return [this, waited, asked = request(), stop = stop_token()]() -> Result<Action> {
      auto window = utterances_->next();
      if (!window) return std::unexpected(window.error());
      if (!*window) return [this] { end_live_turn(); };
      post([this, waited] { start_final(waited); });
      auto passage =
          recognize_window(*context().recognizer, std::move(**window), asked, Recognizer::Effort::full, stop);
      if (!passage) return std::unexpected(passage.error());
      return [this, found = std::move(*passage)] {
        deliver_final(found);
        end_live_turn();
      };
    };
  }

  void end_live_turn() {
    const Splitter& splitter = utterances_->splitter();
    heard_ = splitter.added();
    hearing_ = false;
    backlog_ = !utterances_->wants_more();
    if (splitter.exhausted()) length_ = splitter.added();
    const bool wanted = listener_.partial && (!listener_.wants_partial || listener_.wants_partial());
    if (wanted && !backlog_) offer_partial(splitter.cutter());
  }

  void start_final(std::chrono::nanoseconds waited) {
    context().finals.accept();
    context().finals.start(waited);
    final_started_ = mono_now();
    if (std::exchange(guess_, std::nullopt)) context().partials.drop(sched::Dropped::replaced);
    partial_stop_.request_stop();
  }

  void deliver_final(const Passage& passage) {
    context().finals.finish(sched::Outcome::completed, mono_now() - *std::exchange(final_started_, std::nullopt));
    if (request().language.empty() && passage.tells_language && !request().many_speakers) {
      request().language = passage.transcript.language;
    }
    const bool guessed = std::exchange(guess_shown_, false);
    if (!passage.transcript.segments.empty()) return listener_.final(passage.transcript);
    if (guessed) listener_.partial(passage.transcript);  // Takes the guess back.
  }

  void offer_partial(const Cutter& cutter) {
    const MonoTime now = mono_now();
    if (now < next_offer_ || cutter.speech_end() < guessed_until_ + partial_interval || !cutter.has_speech()) return;
    next_offer_ = now + partial_interval;
    guessed_until_ = cutter.speech_end();
    if (context().low_priority_given_up) return context().partials.refuse();
    Guess newer{cutter.so_far(), now};
    context().partials.accept();
    if (std::exchange(guess_, std::move(newer))) context().partials.drop(sched::Dropped::replaced);
  }

  Work begin_partial() {
    if (!guess_) return nullptr;
    Guess guess = *std::exchange(guess_, std::nullopt);
    partial_started_ = mono_now();
    context().partials.start(*partial_started_ - guess.offered);
    partial_stop_ = {};
    Request asked = request();
    asked.words = false;
    return [this, asked, window = std::move(guess.window), source = partial_stop_,
            stop = stop_token()]() mutable -> Result<Action> {
      const std::stop_callback with_stream(stop, [&] { source.request_stop(); });
      auto passage = recognize_window(*context().recognizer, std::move(window), asked, Recognizer::Effort::quick,
                                      source.get_token());
      return [this, found = std::move(passage)] { deliver_partial(found); };
    };
  }

  void deliver_partial(const Result<Passage>& passage) {
    const bool overtaken = partial_stop_.stop_requested();
    const auto unfinished = overtaken ? sched::Outcome::cancelled : sched::Outcome::failed;
    context().partials.finish(passage ? sched::Outcome::completed : unfinished,
                              mono_now() - *std::exchange(partial_started_, std::nullopt));
    if (!passage) return;
    if (overtaken) return context().partials.mark_stale();
    if (passage->transcript.segments.empty()) return;
    guess_shown_ = true;
    listener_.partial(passage->transcript);
  }

  void conclude(std::optional<Error> failure, sched::Outcome outcome) override {
    if (guess_) context().partials.drop(sched::Dropped::cancelled);
    if (final_started_) context().finals.finish(outcome, mono_now() - *final_started_);
    if (partial_started_) {
      context().partials.finish(outcome == sched::Outcome::failed ? outcome : sched::Outcome::cancelled,
                                mono_now() - *partial_started_);
    }
    guess_.reset();
    utterances_.reset();
    // The listener may own the client's handle, which owns this task.
    Listener listener = std::exchange(listener_, {});
    for (Action& ready : std::exchange(ready_calls_, {})) attempt(std::move(ready));
    listener.done(failure ? Result<Duration>(std::unexpect, *failure) : *length_);
  }

  const media::PcmFormat format_;
  Listener listener_;
  std::string arrived_;
  std::vector<Action> ready_calls_;
  bool finishing_ = false;
  std::optional<Duration> length_;  ///< Once all is heard.

  std::unique_ptr<Utterances> utterances_;  ///< The worker's while `hearing_`.
  const MonoTime opened_ = mono_now();
  Duration heard_{};
  bool hearing_ = false;
  bool backlog_ = false;
  std::optional<MonoTime> due_;
  std::optional<MonoTime> final_started_;

  std::optional<Guess> guess_;
  std::optional<MonoTime> partial_started_;
  std::stop_source partial_stop_;
  MonoTime next_offer_;
  Duration guessed_until_{};
  bool guess_shown_ = false;
};

class StreamHandle final : public Stream {
 public:
  explicit StreamHandle(std::shared_ptr<LiveTask> task) : task_(std::move(task)) {}
  ~StreamHandle() override { task_->cancel(); }

  void feed(std::string pcm, std::move_only_function<void()> ready) override {
    if (!ready) ready = [] {};
    task_->post([&task = *task_, pcm = std::move(pcm), ready = std::move(ready)]() mutable {
      task.feed(pcm, std::move(ready));
    });
  }

  void finish() override {
    task_->post([&task = *task_] { task.finish(); });
  }

 private:
  std::shared_ptr<LiveTask> task_;
};

}  // namespace

LiveStream make_live_stream(Context& context, Admission::Permit permit, Request request, media::PcmFormat format,
                            Listener listener) {
  auto task = std::make_shared<LiveTask>(context, std::move(permit), std::move(request), format, std::move(listener));
  return {task, std::make_unique<StreamHandle>(task)};
}

}  // namespace watchword::speech
