#include <condition_variable>
#include <fstream>

#include "app/progress_bar.hpp"
#include "app/setup.hpp"
#include "app/transcribe_live.hpp"
#include "base/log.hpp"
#include "base/url.hpp"
#include "config/text_file.hpp"
#include "infer/file_handle.hpp"
#include "sched/cores.hpp"
#include "speech/engines/whisper/load.hpp"
#include "speech/service/request.hpp"
#include "speech/service/voice.hpp"

namespace watchword::app {
namespace {

Result<speech::VoiceSample> read_voice_option(const std::string& given) {
  constexpr std::size_t most_bytes = 32 << 20;
  const auto equals = given.find('=');
  if (equals == std::string::npos) return fail(Fault::invalid, "--voice {}: write it as NAME=FILE", given);
  std::ifstream file(given.substr(equals + 1), std::ios::binary);
  std::string bytes(most_bytes + 1, '\0');
  if (!file.read(bytes.data(), std::ssize(bytes)) && !file.eof())
    return fail(Fault::invalid, "--voice {}: {}", given, infer::last_system_error());
  if (file)
    return fail(Fault::too_large, "--voice {}: it is over 32 MiB; a few seconds of the voice are enough", given);
  return speech::VoiceSample{given.substr(0, equals), bytes.substr(0, file.gcount())};
}

/// Fills in what the command line gives by name.
Result<> complete_request(Options& options) {
  speech::Request& request = options.request;
  const bool wants_turns = std::ranges::contains(options.transcript_formats, "rttm");
  if (!options.speakers.empty() || !options.voices.empty() || wants_turns)
    request.speakers = speech::read_speaker_count(options.speakers).value_or(0);
  for (const std::string& given : options.voices) {
    auto voice = read_voice_option(given);
    if (!voice) return std::unexpected(voice.error());
    request.voices.push_back(std::move(*voice));
  }
  if (!options.keywords_file.empty()) {
    auto terms = config::read_list_file(options.keywords_file);
    if (!terms) return std::unexpected(terms.error());
    request.keywords = std::move(*terms);
  }
  return speech::check_request(request);
}

Result<config::Speech> transcribe_settings(const Options& options) {
  const auto configuration = read_asked_configuration(options);
  if (!configuration) return std::unexpected(configuration.error());
  config::Speech settings = configuration->server().speech;
  if (auto usable = infer::check_device(settings.device); !usable) return std::unexpected(usable.error());
  if (!options.model.empty()) settings.model = options.model;
  if (!options.request.language.empty()) settings.language = options.request.language;
  if (!options.precision.empty()) {
    settings.precision = options.precision == "float"  ? config::Precision::exact
                         : options.precision == "half" ? config::Precision::half
                                                       : config::Precision::int8;
  }
  config::Subtitles& limits = settings.subtitles;
  limits.line_length = options.line_length.value_or(limits.line_length);
  limits.lines = options.lines.value_or(limits.lines);
  limits.characters_per_second = options.characters_per_second.value_or(limits.characters_per_second);
  return settings;
}

/// Gets the models first, so that a failure is told once and not for every file.
Result<std::unique_ptr<speech::Service>> start_loaded_service(const Options& options, int threads) {
  auto settings = transcribe_settings(options);
  if (!settings) return std::unexpected(settings.error());
  const auto voice = speech::load_voice_model(models_folder(options));
  if (!voice) return std::unexpected(voice.error());
  const auto speaker_model =
      options.request.speakers ? fetch_speaker_model(model_store(options), download_bar(), {}) : "";
  if (!speaker_model) return std::unexpected(speaker_model.error());
  const auto recognizer =
      whisper::fetch(model_store(options), settings->model, download_bar()).and_then([&](const auto& folder) {
        return whisper::load(folder, {settings->precision, settings->device, threads, model_store(options).cache()});
      });
  if (!recognizer) return std::unexpected(recognizer.error());
  speech::Request trial = options.request;
  trial.language = settings->language;
  const auto usable = speech::resolve_languages(trial, (*recognizer)->languages()).and_then([&] {
    return (*recognizer)->check(trial);
  });
  if (!usable) return std::unexpected(usable.error());

  // The batch sets its own bound, and has the machine to itself.
  settings->max_jobs = std::numeric_limits<int>::max();
  settings->max_wait = std::chrono::hours(24);
  return speech::start_service({.settings = *settings,
                                .load = [recognizer](const auto&, const auto&) { return recognizer; },
                                .spool = std::filesystem::temp_directory_path(),
                                .threads = threads,
                                .voice = *voice,
                                .find_speaker_model = [speaker_model](const auto&) { return speaker_model; }});
}

/// Runs a few files side by side, and gives their results in order. One caller.
class Batch {
 public:
  Batch(std::vector<std::string> files, const speech::Request& request, std::unique_ptr<speech::Service> service,
        std::size_t most_running)
      : files_(std::move(files)), request_(request), most_running_(most_running), service_(std::move(service)) {
    for (const std::string& file : files_) {
      std::error_code absent;
      const std::uintmax_t bytes = std::filesystem::file_size(file, absent);
      total_weight_ += weights_.emplace_back(absent ? 1 : static_cast<double>(bytes) + 1);
    }
  }

  speech::Service& service() const { return *service_; }

  Result<speech::Transcript> next() {
    const std::size_t wanted = taken_++;
    for (std::unique_lock lock(mutex_);;) {
      if (auto found = results_.extract(wanted)) {
        bar_.hide();
        return std::move(found.mapped());
      }
      // Results wait in memory for those before them, and an interrupt would lose them.
      if (started_ < files_.size() && shares_.size() < most_running_ && results_.size() < 4 * most_running_) {
        shares_[started_] = 0;
        lock.unlock();
        start(started_++);
        lock.lock();
        continue;
      }
      changed_.wait(lock);
      double done = finished_weight_;
      for (const auto& [index, share] : shares_) done += share * weights_[index];
      if (done > 0) bar_.show(done / total_weight_);
    }
  }

 private:
  void start(std::size_t index) {
    speech::Job job{.request = request_};
    job.progress = [this, index](auto /*segments*/, Duration reached, std::optional<Duration> length) {
      const std::scoped_lock lock(mutex_);
      if (length > Duration()) shares_[index] = to_seconds(reached) / to_seconds(*length);
      changed_.notify_one();
    };
    job.done = [this, index](Result<speech::Transcript> result) {
      const std::scoped_lock lock(mutex_);
      shares_.erase(index);
      finished_weight_ += weights_[index];
      results_.emplace(index, std::move(result));
      changed_.notify_one();
    };
    service_->submit(files_[index], std::move(job));
  }

  const std::vector<std::string> files_;
  const speech::Request& request_;
  const std::size_t most_running_;
  std::vector<double> weights_;  ///< A file's size stands for its length.
  double total_weight_ = 0;
  ProgressBar bar_{files_.size() == 1 ? "Transcribing" : formatted("Transcribing {} files", files_.size())};
  std::size_t started_ = 0;
  std::size_t taken_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  double finished_weight_ = 0;
  std::map<std::size_t, double> shares_;  ///< How far each running file is.
  std::map<std::size_t, Result<speech::Transcript>> results_;
  std::unique_ptr<speech::Service> service_;  ///< Last, since its callbacks use the rest.
};

}  // namespace

Result<> transcribe(const Options& typed) {
  Options options = typed;
  const auto recordings = complete_request(options).and_then([&] { return plan_recordings(options); });
  if (!recordings || recordings->empty()) return recordings.transform([](const auto&) {});
  options.inputs.clear();
  std::vector<std::string> files;
  for (const Recording& recording : *recordings) {
    options.inputs.push_back(recording.input);
    if (!is_stream(recording.input)) files.push_back(recording.input);
  }
  const int threads = options.threads > 0 ? options.threads : sched::usable_cores();
  auto service = start_loaded_service(options, threads);
  if (!service) return std::unexpected(service.error());
  Batch batch(std::move(files), options.request, std::move(*service), threads + 1);

  const auto transcribe_one = [&](const Recording& recording) {
    if (is_stream(recording.input)) return transcribe_stream(batch.service(), options, recording);
    return batch.next().and_then([&](const speech::Transcript& transcript) {
      for (const std::string& warning : transcript.warnings) log::warning("{}: {}", recording.input, warning);
      return write_transcript(options, batch.service().settings().subtitles, recording, transcript);
    });
  };
  auto next = recordings->begin();
  return for_each_input(options, [&](const std::string& input) {
    return transcribe_one(*next++).transform_error([&](const Error& error) {
      return Error{error.fault, formatted("{}: {}", hide_url_password(input), error.message)};
    });
  });
}

}  // namespace watchword::app
