#include "speech/service/live_stream.hpp"

#include "media/mono_converter.hpp"
#include "speech/service/agreement.hpp"
#include "speech/service/utterances.hpp"
#include "speech/speakers/diarizer.hpp"

namespace watchword::speech {
namespace {

/// Of speech. A word is final about one and a half of these after it is spoken.
constexpr Duration guess_interval = std::chrono::milliseconds(800);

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

  struct Heard {
    Duration end{};
    Window window;
    Passage passage;
    std::vector<VoicePiece> voices;
  };

  void advance() override {
    if (length_) return complete();
    const std::size_t worth_a_turn = media::bytes_per_second(format_) / 32;
    if (!hearing_ && (backlog_ || finishing_ || arrived_.size() >= worth_a_turn)) {
      if (!due_) due_ = mono_now();
      want_turn(Turn::live, live_step());
    }
    if (guess_ && !partial_started_) {
      const sched::Seconds cost = context().workers.predict(
          units_of(guess_->window.end() - std::max(guess_->window.start(), agreement_.plan().from)));
      want_turn(Turn::partial, {.priority = request().urgency.priority, .cost = cost, .continuation = true});
    }
  }

  /// Someone who is speaking now goes ahead of files. Sound that comes faster than it plays counts as a file.
  sched::JobOptions live_step() {
    const sched::Priority own = request().urgency.priority;
    if (heard_ - (mono_now() - opened_) > std::chrono::seconds(10)) {
      return {
          .priority = own, .cost = context().workers.predict(units_of(std::chrono::seconds(10))), .continuation = true};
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
    if (!utterances_) {
      utterances_ = std::make_unique<Utterances>(*context().voice, format_, *request().voice_threshold);
      if (listener_.warning) std::ranges::for_each(warnings(), listener_.warning);
    }
    if (!backlog_) utterances_->give(std::exchange(arrived_, {}), finishing_);
    hearing_ = true;
    const auto waited = mono_now() - *std::exchange(due_, std::nullopt);
    release_client_if_room();
    return [this, waited, plan = agreement_.plan()]() -> Result<Action> {
      auto window = utterances_->next();
      if (!window) return std::unexpected(window.error());
      if (!*window) return [this] { end_live_turn(); };
      post([this, waited] { start_final(waited); });
      return decode(std::move(**window), plan, Effort::full, stop_token()).transform([this](Heard heard) -> Action {
        return [this, found = std::move(heard)]() mutable {
          deliver_final(found);
          end_live_turn();
        };
      });
    };
  }

  /// On a worker.
  Result<Heard> decode(Window window, const Agreement::Plan& plan, Effort effort, const std::stop_token& stop) const {
    const Duration end = window.end();
    const auto guidance = plan.prepare(window, effort);
    if (!guidance) return Heard{end, std::move(window)};
    auto passage = recognize_window(*models().recognizer, window, request(), *guidance, stop);
    if (!passage) return std::unexpected(passage.error());
    Result<std::vector<VoicePiece>> voices;
    if (models().speakers && !passage->segments.empty()) {
      // With some of what is final, since a word or two tell little of a voice.
      const Window recent = window.slice({guidance->said_until - std::chrono::seconds(1), end});
      voices = voice_pieces(*models().speakers, recent, passage->segments, stop);
    }
    if (!voices) return std::unexpected(voices.error());
    return Heard{end, std::move(window), std::move(*passage), std::move(*voices)};
  }

  void end_live_turn() {
    const Splitter& splitter = utterances_->splitter();
    heard_ = splitter.added();
    hearing_ = false;
    backlog_ = !utterances_->wants_more();
    if (const Result<> allowed = charge(heard_); !allowed) return abort(allowed.error());
    if (splitter.exhausted()) length_ = splitter.added();
    if (finished_guess_) deliver_partial(*std::exchange(finished_guess_, std::nullopt));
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

  void deliver_final(Heard& heard) {
    context().finals.finish(sched::Outcome::completed, mono_now() - *std::exchange(final_started_, std::nullopt));
    agreement_.end_utterance(heard.window, heard.passage);
    give_final(std::move(heard.passage.segments), heard);
    if (std::exchange(guess_shown_, false)) listener_.partial({.duration = heard.end});  // Takes the guess back.
    if (listener_.uncovered) std::ranges::for_each(heard.passage.uncovered, listener_.uncovered);
    if (std::exchange(utterance_has_words_, false) && listener_.pause) listener_.pause(heard.end);
    guessed_until_ = std::min(guessed_until_, heard.end);
  }

  void give_final(std::vector<Segment> segments, const Heard& heard) {
    if (segments.empty()) return;
    if (models().speakers) segments = speakers_.label(segments, heard.voices);
    guess_shown_ = false;
    utterance_has_words_ = true;
    const std::string language = segments.front().language;
    listener_.final({language, heard.end, std::move(segments)});
  }

  void offer_partial(const Cutter& cutter) {
    const MonoTime now = mono_now();
    const bool has_news = cutter.speech_end() >= std::max(guessed_until_, cutter.next_start()) + guess_interval;
    if (now < next_offer_ || !has_news || !cutter.has_speech()) return;
    next_offer_ = now + guess_interval / 2;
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
    return [this, plan = agreement_.plan(), window = std::move(guess.window),
            source = partial_stop_]() mutable -> Result<Action> {
      const std::stop_callback with_stream(stop_token(), [&] { source.request_stop(); });
      return [this, found = decode(std::move(window), plan, Effort::quick, source.get_token())]() mutable {
        // The live turn may find the utterance's end, and would then decode words that this makes final.
        if (hearing_) return void(finished_guess_ = std::move(found));
        deliver_partial(std::move(found));
      };
    };
  }

  void deliver_partial(Result<Heard> heard) {
    const bool overtaken = partial_stop_.stop_requested();
    const auto unfinished = overtaken ? sched::Outcome::cancelled : sched::Outcome::failed;
    context().partials.finish(heard ? sched::Outcome::completed : unfinished,
                              mono_now() - *std::exchange(partial_started_, std::nullopt));
    if (!heard) return;
    if (overtaken) return context().partials.mark_stale();
    give_final(agreement_.take_guess(heard->window, heard->passage), *heard);
    if (heard->passage.segments.empty()) return;
    guess_shown_ = true;
    listener_.partial({heard->passage.language, heard->end, std::move(heard->passage.segments)});
  }

  void conclude(std::optional<Error> failure, sched::Outcome outcome) override {
    if (guess_) context().partials.drop(sched::Dropped::cancelled);
    if (final_started_) context().finals.finish(outcome, mono_now() - *final_started_);
    if (partial_started_) {
      context().partials.finish(outcome == sched::Outcome::failed ? outcome : sched::Outcome::cancelled,
                                mono_now() - *partial_started_);
    }
    guess_.reset();
    finished_guess_.reset();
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

  Agreement agreement_;
  LiveDiarizer speakers_{request().speakers.value_or(0)};
  bool utterance_has_words_ = false;

  std::optional<Guess> guess_;
  std::optional<Result<Heard>> finished_guess_;  ///< It waits for the live turn to end.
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
