#include "speech/service/file_job.hpp"

#include <map>

#include "media/audio_reader.hpp"
#include "speech/service/splitter.hpp"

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

/// A file's windows, decoded as they are needed. One caller at a time.
class FileWindows {
 public:
  struct Progress {
    Duration reached{};
    bool finished = false;
    std::optional<std::string> warning;
  };

  static Result<std::unique_ptr<FileWindows>> open(FileInput input, Duration limit, const std::stop_token& stop) {
    auto file = open_input(std::move(input));
    if (!file) return std::unexpected(file.error());
    auto reader = media::AudioReader::open(fileno(file->get()), stop);
    if (!reader) return std::unexpected(reader.error());
    if (reader->stated_length() > limit) return too_long(limit);
    return std::make_unique<FileWindows>(std::move(*file), std::move(*reader), limit);
  }

  FileWindows(infer::FileHandle file, media::AudioReader reader, Duration limit)
      : file_(std::move(file)), reader_(std::move(reader)), limit_(limit) {}

  std::optional<Duration> length() const { return reader_.likely_length(); }

  /// Empty at the end, and after a minute with no speech, so that silence too is read in turns.
  Result<std::optional<Window>> next(const VoiceModel& voice) {
    if (!splitter_) splitter_.emplace(voice, Splitter::Pace::file);
    const Duration enough = splitter_->added() + std::chrono::minutes(1);
    for (;;) {
      // The splitter must know from the start whether all of the file fits one window.
      if (splitter_->ended() || splitter_->added() > Recognizer::longest_window) {
        auto window = splitter_->next();
        if (!window || *window || splitter_->ended() || splitter_->added() >= enough) return window;
      }
      const auto samples = reader_.read();
      if (!samples) return std::unexpected(samples.error());
      splitter_->add(*samples);
      if (samples->empty()) splitter_->end();
      if (splitter_->added() > limit_) return too_long(limit_);
    }
  }

  Progress progress() const {
    const bool finished = splitter_->exhausted();
    return {splitter_->added(), finished, finished ? reader_.warning() : std::nullopt};
  }

 private:
  static std::unexpected<Error> too_long(Duration limit) {
    const double seconds = to_seconds(limit);
    return fail(Fault::too_large, "the sound lasts longer than the limit of {}; split it, or raise speech.max_duration",
                seconds < 3600 ? formatted("{:g} s", seconds) : formatted("{:g} h", seconds / 3600));
  }

  infer::FileHandle file_;
  media::AudioReader reader_;
  Duration limit_;
  std::optional<Splitter> splitter_;
};

/// A turn cuts the next window and recognises it. The turn after may begin as soon as the cutting is done, so a lone
/// file keeps every worker busy. Results are put back in order.
class FileJob final : public Task {
 public:
  FileJob(Context& context, Admission::Permit permit, FileInput input, Job job)
      : Task(context, std::move(permit), std::move(job.request)), input_(std::move(input)), job_(std::move(job)) {}

  /// The file is opened off the workers, so that a bad one is refused at once however busy they are.
  void start() override {
    if (!context().recognizer) accept();
    on_stop_.emplace(job_.stop, [this] { cancel(); });
    run_on_disk([this, stop = stop_token()]() -> Result<Action> {
      auto opened = FileWindows::open(std::move(input_), context().settings.max_duration, stop);
      if (!opened) return std::unexpected(opened.error());
      windows_ = std::move(*opened);
      return [this, length = windows_->length()] {
        length_ = length;
        may_cut_ = true;
      };
    });
  }

 private:
  void advance() override {
    const int undelivered = begun_ - delivered_;
    if (read_all_ && undelivered == 0) return complete();
    // Until the language is known, each window waits for the one before.
    const int most_ahead = request().language.empty() ? 1 : 2 * context().threads;
    if (!may_cut_ || undelivered >= most_ahead || steps_running() >= context().threads) return;
    if (want_turn(Turn::file, next_step())) accept();
  }

  sched::JobOptions next_step() {
    const Duration left = length_ ? std::max(*length_ - cut_, Duration()) : Recognizer::longest_window;
    const Duration step = std::min(left, Recognizer::longest_window);
    // A clip with a pause in it does not queue twice.
    const bool ends_clip = begun_ > 0 && length_ && *length_ <= 2 * Recognizer::longest_window;
    sched::JobOptions options{.priority = request().urgency.priority,
                              .deadline = request().urgency.deadline,
                              .units = to_seconds(step),
                              .later_units = to_seconds(left - step)};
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
    may_cut_ = false;
    return [this, index = begun_++, asked = request(), stop = stop_token()]() -> Result<Action> {
      auto window = windows_->next(*context().voice);
      if (!window) return std::unexpected(window.error());
      const FileWindows::Progress progress = windows_->progress();
      post([this, progress] { note(progress); });

      Result<Passage> passage = Passage{{.duration = progress.reached}};
      if (*window) {
        passage = recognize_window(*context().recognizer, std::move(**window), asked, Recognizer::Effort::full, stop);
      }
      if (!passage) return std::unexpected(passage.error());
      if (progress.finished) passage->transcript.duration = progress.reached;
      return [this, index, found = std::move(*passage)]() mutable { deliver(index, std::move(found)); };
    };
  }

  void note(const FileWindows::Progress& progress) {
    cut_ = progress.reached;
    read_all_ = progress.finished;
    may_cut_ = !progress.finished;
    if (progress.warning) transcript_.warnings.push_back(*progress.warning);
  }

  void deliver(int index, Passage passage) {
    early_.emplace(index, std::move(passage));
    while (auto next = early_.extract(delivered_)) {
      ++delivered_;
      auto& [part, tells_language] = next.mapped();
      if (request().language.empty() && tells_language) request().language = part.language;
      if (transcript_.language.empty() && !part.segments.empty()) transcript_.language = part.language;
      transcript_.duration = std::max(transcript_.duration, part.duration);
      if (length_) length_ = std::max(*length_, transcript_.duration);
      if (job_.progress) job_.progress(part.segments, transcript_.duration, length_);
      std::ranges::move(part.segments, std::back_inserter(transcript_.segments));
    }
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
    if (!request().language.empty()) transcript_.language = request().language;
    std::exchange(job_, {}).done(failure ? Result<Transcript>(std::unexpect, *failure) : std::move(transcript_));
  }

  // These two belong to the step that opens or cuts.
  FileInput input_;
  std::unique_ptr<FileWindows> windows_;

  Job job_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  MonoTime submitted_ = mono_now();
  std::optional<MonoTime> started_;
  std::optional<Duration> length_;
  Duration cut_{};
  bool accepted_ = false;
  bool may_cut_ = false;
  bool read_all_ = false;
  int begun_ = 0;
  int delivered_ = 0;
  std::map<int, Passage> early_;
  Transcript transcript_;
};

}  // namespace

std::shared_ptr<Task> make_file_job(Context& context, Admission::Permit permit, FileInput input, Job job) {
  return std::make_shared<FileJob>(context, std::move(permit), std::move(input), std::move(job));
}

}  // namespace watchword::speech
