#include "speech/service/file_job.hpp"

#include "speech/service/assembler.hpp"
#include "speech/speakers/known_voice.hpp"

namespace watchword::speech {
namespace {

/// A turn cuts the next window and recognises it. The turn after may begin as soon as the cutting is done, so a lone
/// file keeps every worker busy.
class FileJob final : public Task {
 public:
  FileJob(Context& context, Admission::Permit permit, FileInput input, Job job)
      : Task(context, std::move(permit), std::move(job.request)), input_(std::move(input)), job_(std::move(job)) {}

  /// The file is opened off the workers, so that a bad one is refused at once however busy they are.
  void start() override {
    if (!context().recognizer) accept();
    on_stop_.emplace(job_.stop, [this] { cancel(); });
    const Request asked{.track = request().track, .voice_threshold = request().voice_threshold};
    run_on_disk([this, asked, stop = stop_token()]() -> Result<Action> {
      auto opened = FileWindows::open(std::move(input_), asked, context().settings.max_duration, stop);
      if (!opened) return std::unexpected(opened.error());
      windows_ = std::move(*opened);
      return [this, length = windows_->length()] {
        length_ = length;
        may_cut_ = true;
        // All of it now, so that files which run side by side cannot together pass the quota.
        if (const Result<> allowed = charge(length.value_or(Duration())); !allowed) abort(allowed.error());
      };
    });
  }

 private:
  void advance() override {
    if (!assembler_) assembler_.emplace(request().language);
    const int unfinished = begun_ - assembler_->done();
    if (read_all_ && unfinished == 0) return result_ ? complete() : finish();
    const int most_ahead = std::max(2 * context().threads, Assembler::most_parts_for_language);
    const bool has_work = assembler_->has_redo() || (may_cut_ && unfinished < most_ahead);
    if (has_work && steps_running() < context().threads && want_turn(Turn::file, next_step())) accept();
  }

  sched::JobOptions next_step() {
    const Duration left = length_ ? std::max(*length_ - cut_, Duration()) : Recognizer::longest_window;
    const Duration step = std::min(left, Recognizer::longest_window);
    // A clip with a pause in it does not queue twice.
    const bool ends_clip = begun_ > 0 && length_ && *length_ <= 2 * Recognizer::longest_window;
    sched::JobOptions options{.priority = request().urgency.priority,
                              .deadline = request().urgency.deadline,
                              .units = units_of(step),
                              .later_units = units_of(left - step),
                              .owner = owner_of(request().urgency)};
    if (ends_clip) options.head_start = mono_now() - submitted_;
    // A file that has begun, and would be late if it took turns with the rest, goes before them.
    if (begun_ > 0 && options.deadline != sched::never && context().workers.forecast(options)) {
      options.head_start =
          mono_now() - submitted_ + std::min<Duration>(context().settings.max_wait, std::chrono::minutes(30));
    }
    options.continuation = accepted_;
    return options;
  }

  void accept() {
    if (!std::exchange(accepted_, true)) context().files.accept();
  }

  Work begin(Turn /*kind*/) override {
    mark_running();
    if (assembler_->has_redo()) {
      return [this, redo = assembler_->take_redo()]() mutable {
        return read(redo.index, std::move(redo.part),
                    {.expected_language = redo.language, .language_may_change = false});
      };
    }
    if (!std::exchange(may_cut_, false)) return nullptr;
    return [this, index = begun_++, language = assembler_->language()]() -> Result<Action> {
      if (const Result<> learnt = index == 0 ? learn_voices() : Result<>(); !learnt)
        return std::unexpected(learnt.error());
      auto window = windows_->next(*context().voice);
      if (!window) return std::unexpected(window.error());
      FilePart part{windows_->progress(), *window ? std::make_shared<const Window>(std::move(**window)) : nullptr};
      const bool tells_language = part.window && part.window->voiced() >= least_language_evidence;
      post([this, progress = part.progress, end = part.window ? part.window->end() : part.progress.reached] {
        note(progress, end);
      });
      return read(index, std::move(part), {.expected_language = language, .language_may_change = tells_language});
    };
  }

  /// On a worker.
  Result<> learn_voices() {
    for (const VoiceSample& sample : request().voices) {
      auto known = learn_voice(sample, *models().speakers, *context().voice, stop_token());
      if (!known) return std::unexpected(known.error());
      known_.push_back(std::move(*known));
    }
    return {};
  }

  /// On a worker.
  Result<Action> read(int index, FilePart part, const Guidance& guidance) {
    if (part.window) {
      auto passage = recognize_window(*models().recognizer, *part.window, request(), guidance, stop_token());
      if (!passage) return std::unexpected(passage.error());
      part.passage = std::move(*passage);
    }
    if (models().speakers && !part.passage.segments.empty()) {
      auto voices = voice_pieces(*models().speakers, *part.window, part.passage.segments, stop_token());
      if (!voices) return std::unexpected(voices.error());
      part.voices = std::move(*voices);
    }
    return [this, index, found = std::move(part)]() mutable { deliver(index, std::move(found)); };
  }

  void note(const FileWindows::Progress& progress, Duration end) {
    cut_ = std::max(cut_, end);
    read_all_ = progress.finished;
    may_cut_ = !progress.finished;
    if (progress.reached <= length_.value_or(Duration())) return;
    if (const Result<> allowed = charge(progress.reached); !allowed) abort(allowed.error());
  }

  void deliver(int index, FilePart part) {
    assembler_->add(index, std::move(part));
    while (const auto segments = assembler_->advance()) {
      if (length_) length_ = std::max(*length_, assembler_->reached());
      if (job_.progress) job_.progress(*segments, assembler_->reached(), length_);
    }
  }

  /// Labelling hours of speech takes too long for the coordinator.
  void finish() {
    if (std::exchange(finishing_, true)) return;
    Transcript transcript = assembler_->finish();
    transcript.warnings.insert(transcript.warnings.begin(), warnings().begin(), warnings().end());
    if (!request().speakers) {
      result_ = std::move(transcript);
      return complete();
    }
    run_on_disk([this, all = std::move(transcript)]() mutable -> Result<Action> {
      assembler_->diarizer().label(all, *request().speakers, known_);
      return [this, labelled = std::move(all)]() mutable { result_ = std::move(labelled); };
    });
  }

  void mark_running() {
    if (started_) return;
    started_ = mono_now();
    context().files.start(*started_ - submitted_);
  }

  void account(std::optional<Fault> fault, sched::Outcome outcome) {
    sched::Ledger& ledger = context().files;
    if (!accepted_ && fault == Fault::overloaded) return ledger.refuse();
    accept();
    if (!started_ && fault == Fault::overloaded) return ledger.drop(sched::Dropped::evicted);
    if (!started_ && fault == Fault::expired) return ledger.drop(sched::Dropped::expired);
    if (!started_ && outcome == sched::Outcome::cancelled) return ledger.drop(sched::Dropped::cancelled);
    mark_running();
    ledger.finish(fault == Fault::expired ? sched::Outcome::expired : outcome, mono_now() - *started_);
  }

  void conclude(std::optional<Error> failure, sched::Outcome outcome) override {
    on_stop_.reset();
    context().disk.post([closed = std::move(windows_)]() noexcept {});
    account(failure.transform([](const Error& error) { return error.fault; }), outcome);
    // The token gets back what was not transcribed.
    std::ignore = charge(result_ ? result_->duration : assembler_ ? assembler_->reached() : Duration());
    std::exchange(job_, {}).done(failure ? Result<Transcript>(std::unexpect, *failure) : std::move(*result_));
  }

  // These three belong to the step that opens or cuts.
  FileInput input_;
  std::unique_ptr<FileWindows> windows_;
  std::vector<KnownVoice> known_;

  Job job_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  MonoTime submitted_ = mono_now();
  std::optional<MonoTime> started_;
  std::optional<Duration> length_;
  Duration cut_{};
  bool accepted_ = false;
  bool may_cut_ = false;
  bool read_all_ = false;
  bool finishing_ = false;
  int begun_ = 0;
  std::optional<Assembler> assembler_;
  std::optional<Transcript> result_;
};

}  // namespace

std::shared_ptr<Task> make_file_job(Context& context, Admission::Permit permit, FileInput input, Job job) {
  return std::make_shared<FileJob>(context, std::move(permit), std::move(input), std::move(job));
}

}  // namespace watchword::speech
