#include "speech/service/service.hpp"

#include "infer/model_loader.hpp"
#include "media/mono_converter.hpp"
#include "speech/service/file_job.hpp"
#include "speech/service/live_stream.hpp"
#include "speech/service/request.hpp"
#include "speech/service/spool.hpp"

namespace watchword::speech {
namespace {

class RunningService final : public Service {
 public:
  explicit RunningService(ServiceParts parts) : parts_(std::move(parts)), context_(parts_) {
    loader_.emplace(
        parts_.settings.model, [this](const auto& progress, const auto& stop) { return load(progress, stop); },
        "speech is unavailable until it loads", [this] { for_each_task([this](Task& task) { tell_of_model(task); }); });
  }

  ~RunningService() override { stop(mono_now()); }

  const config::Speech& settings() const override { return context_.settings; }
  infer::ModelStatus model() const override { return loader_->status(); }

  std::vector<Language> languages() const override {
    const std::scoped_lock lock(mutex_);
    return languages_;
  }

  Result<> check(const Request& request) const override {
    Request asked = request;
    return complete_request(asked).and_then([&] { return context_.charge(request.urgency.token, {}); });
  }

  Result<std::unique_ptr<Upload>> begin_upload(std::optional<std::uint64_t> announced_bytes,
                                               const Urgency& urgency) override {
    const std::uint64_t bytes = announced_bytes.value_or(0);
    auto permit = enter(Admission::Kind::file, urgency, bytes);
    if (const Result<> room = permit && parts_.budget ? parts_.budget->check(bytes) : Result<>(); !room) {
      permit = std::unexpected(room.error());
    }
    if (const auto refusal = permit ? forecast(urgency, bytes) : std::nullopt)
      permit = std::unexpected(explain(*refusal));
    if (permit) return std::make_unique<SpooledUpload>(context_, std::move(*permit), parts_.spool, parts_.budget);
    context_.files.refuse();
    return std::unexpected(permit.error());
  }

  void submit(std::unique_ptr<Upload> upload, Job job) override {
    auto contents = dynamic_cast<SpooledUpload&>(*upload).take();
    upload.reset();
    if (!contents) return job.done(std::unexpected(contents.error()));
    contents->permit.disk = std::move(contents->claim);
    submit_file(std::move(contents->permit), std::move(contents->file), std::move(job));
  }

  void submit(const std::filesystem::path& file, Job job) override {
    auto permit = enter(Admission::Kind::file, job.request.urgency);
    submit_file(std::move(permit), file, std::move(job));
  }

  Result<std::unique_ptr<Stream>> open_stream(const Request& request, media::PcmFormat format,
                                              Listener listener) override {
    Request asked = request;
    asked.urgency.deadline = sched::never;
    auto permit = media::check_format(format).and_then([&] { return enter(Admission::Kind::stream, asked.urgency); });
    if (const Result<> admitted = permit ? admit(asked) : std::unexpected(permit.error()); !admitted) {
      context_.finals.refuse();
      return std::unexpected(admitted.error());
    }
    LiveStream stream = make_live_stream(context_, std::move(*permit), std::move(asked), format, std::move(listener));
    launch(stream.task);
    return std::move(stream.handle);
  }

  std::vector<NamedLedger> ledgers() const override {
    return {{"speech", context_.files.snapshot()},
            {"speech.final", context_.finals.snapshot()},
            {"speech.partial", context_.partials.snapshot()}};
  }

  sched::Pool& workers() override { return context_.workers; }
  InHand in_hand() const override {
    return {context_.admission.count(Admission::Kind::file), context_.admission.count(Admission::Kind::stream)};
  }

  Problems problems() const override {
    Problems problems = context_.health.problems();
    if (const infer::ModelStatus status = model(); status.state == infer::ModelStatus::State::failed) {
      problems.push_back(
          {.kind = "speech.model",
           .subject = status.name,
           .message = formatted("Nothing is transcribed, as the speech model did not load: {}.", status.note),
           .advice = "Correct speech.model or let the server download it, and it is tried again. If you "
                     "need no speech, set speech.enabled to false."});
    }
    return problems;
  }

  void give_up_low_priority(bool given_up) override { context_.low_priority_given_up = given_up; }

  void stop(MonoTime deadline) override {
    context_.admission.close();
    // More than once only if a task that was let in had not yet reached the coordinator.
    for (; !context_.admission.wait_until_empty(deadline); deadline = mono_now() + std::chrono::milliseconds(100)) {
      for_each_task([](Task& task) {
        task.abort({Fault::unavailable, "the server stopped before the work was done"}, sched::Outcome::cancelled);
      });
    }
    context_.models.stop();
  }

 private:
  Result<infer::ModelLoader::Loaded> load(const infer::ProgressCallback& progress, const std::stop_token& stop) {
    auto voice = parts_.voice ? parts_.voice : load_voice_model(parts_.models);
    if (!voice) return std::unexpected(voice.error());
    auto recognizer = parts_.load(progress, stop);
    if (!recognizer) return std::unexpected(recognizer.error());
    const std::span<const Language> known = (*recognizer)->languages();
    if (const auto code = language_code(settings().language, known); !code) {
      return fail(Fault::invalid, "speech.language: {}", code.error().message);
    }
    context_.coordinator.post([this, voice = *voice, recognizer = *recognizer]() noexcept {
      context_.voice = monitored(voice, context_.health);
      context_.recognizer = monitored(recognizer, context_.health);
    });
    const std::scoped_lock lock(mutex_);
    languages_.assign(known.begin(), known.end());
    return infer::ModelLoader::Loaded{settings().model};
  }

  Result<> check_model() const {
    const infer::ModelStatus status = model();
    if (status.state != infer::ModelStatus::State::failed) return {};
    return fail(Fault::unavailable, "the speech model is not available: {}", status.note);
  }

  Result<Admission::Permit> enter(Admission::Kind kind, const Urgency& urgency, std::uint64_t announced = 0) {
    if (urgency.priority == sched::Priority::low && context_.low_priority_given_up) {
      return std::unexpected(Error{Fault::overloaded, "the server is overloaded, and takes no work of low priority", "",
                                   std::chrono::seconds(10)});
    }
    if (urgency.deadline != sched::never && model().state == infer::ModelStatus::State::loading) {
      return fail(Fault::unavailable, "the speech model is loading, so no deadline can be kept; try again soon");
    }
    return check_model().and_then([&] { return context_.charge(urgency.token, {}); }).and_then([&] {
      return context_.admission.enter(kind, urgency, announced);
    });
  }

  /// Whether a file that is not yet read would be refused. Its length is a guess, so that counts only behind others.
  std::optional<sched::Failure> forecast(const Urgency& urgency, std::uint64_t bytes) const {
    constexpr double usual_bytes_a_second = 32'000;
    if (context_.workers.load().queue_length == 0) return std::nullopt;
    const double seconds =
        std::min(static_cast<double>(bytes) / usual_bytes_a_second, to_seconds(Recognizer::longest_window));
    return context_.workers.forecast(
        {.priority = urgency.priority, .deadline = urgency.deadline, .units = seconds, .owner = owner_of(urgency)},
        sched::Eviction::lower);
  }

  /// Checks it, and fills in what the settings say.
  Result<> complete_request(Request& request) const {
    const auto model = check_request(request).and_then([&] { return resolve_model(request.model, settings()); });
    if (!model) return std::unexpected(model.error());
    request.model = *model;
    if (request.language.empty() && request.languages.empty()) request.language = settings().language;
    if (!request.voice_threshold) request.voice_threshold = settings().voice_threshold;
    if (!request.speakers && !request.voices.empty()) request.speakers = 0;
    request.keywords.insert(request.keywords.end(), settings().keywords.begin(), settings().keywords.end());
    const std::scoped_lock lock(mutex_);
    return languages_.empty() || !request.model.empty() ? Result<>() : resolve_languages(request, languages_);
  }

  /// After success, a task must be launched.
  Result<> admit(Request& request) {
    return complete_request(request).and_then([&] { return context_.admission.begin_task(); });
  }

  void submit_file(Result<Admission::Permit> permit, FileInput input, Job job) {
    if (const Result<> admitted = permit ? admit(job.request) : std::unexpected(permit.error()); !admitted) {
      context_.files.refuse();
      context_.disk.post([closed = std::move(input)]() noexcept {});
      permit = Admission::Permit();
      return job.done(std::unexpected(admitted.error()));
    }
    launch(make_file_job(context_, std::move(*permit), std::move(input), std::move(job)));
  }

  void launch(const std::shared_ptr<Task>& task) {
    task->post([this, task] {
      context_.tasks.push_back(task);
      task->start();
      tell_of_model(*task);
    });
  }

  void tell_of_model(Task& task) const {
    if (context_.recognizer) return task.model_is_ready();
    if (const Result<> usable = check_model(); !usable) task.abort(usable.error());
  }

  void for_each_task(std::function<void(Task&)> action) {
    context_.coordinator.post([this, action = std::move(action)]() noexcept {
      for (const auto& task : std::vector(context_.tasks)) task->act([&] { action(*task); });
    });
  }

  const ServiceParts parts_;
  mutable std::mutex mutex_;
  std::vector<Language> languages_;
  Context context_;
  std::optional<infer::ModelLoader> loader_;
};

}  // namespace

std::unique_ptr<Service> start_service(ServiceParts parts) {
  return std::make_unique<RunningService>(std::move(parts));
}

}  // namespace watchword::speech
