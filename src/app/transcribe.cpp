#include <unistd.h>

#include <condition_variable>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/progress_bar.hpp"
#include "app/setup.hpp"
#include "base/json_object.hpp"
#include "base/log.hpp"
#include "base/number.hpp"
#include "infer/file_handle.hpp"
#include "sched/cores.hpp"
#include "speech/engines/whisper/load.hpp"
#include "speech/service/request.hpp"
#include "speech/service/service.hpp"
#include "speech/service/voice.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::app {
namespace {

Result<config::Speech> transcribe_settings(const Options& options) {
  const auto configuration = read_asked_configuration(options);
  if (!configuration) return std::unexpected(configuration.error());
  config::Speech settings = configuration->server().speech;
  if (auto usable = infer::check_device(settings.device); !usable) return std::unexpected(usable.error());
  if (!options.model.empty()) settings.model = options.model;
  if (!options.request.language.empty()) settings.language = options.request.language;
  if (!options.precision.empty()) {
    settings.precision = options.precision == "float" ? config::Precision::exact : config::Precision::int8;
  }
  return settings;
}

/// Loads the models first, so that a failure is told once and not for every file.
Result<std::unique_ptr<speech::Service>> start_loaded_service(const Options& options, int threads) {
  auto settings = transcribe_settings(options);
  if (!settings) return std::unexpected(settings.error());
  if (auto checked = speech::check_request(options.request); !checked) return std::unexpected(checked.error());
  const auto voice = speech::load_voice_model(models_folder(options));
  if (!voice) return std::unexpected(voice.error());
  const auto recognizer =
      whisper::fetch(model_store(options), settings->model, download_bar()).and_then([&](const auto& folder) {
        return whisper::load(folder, settings->precision, settings->device, threads);
      });
  if (!recognizer) return std::unexpected(recognizer.error());
  const auto language = speech::language_code(settings->language, (*recognizer)->languages());
  if (!language) return std::unexpected(language.error());

  // The batch sets its own bound, and has the machine to itself.
  settings->max_jobs = std::numeric_limits<int>::max();
  settings->max_wait = std::chrono::hours(24);
  return speech::start_service({.settings = *settings,
                                .load = [recognizer](const auto&, const auto&) { return recognizer; },
                                .spool = std::filesystem::temp_directory_path(),
                                .threads = threads,
                                .voice = *voice});
}

/// Decoders need to seek, so what comes through a pipe is kept in a temporary file.
Result<std::unique_ptr<speech::Upload>> spool_pipe(speech::Service& service, const std::string& input) {
  if (input == "-" && isatty(STDIN_FILENO) != 0) return fail(Fault::invalid, "standard input is a terminal");
  const infer::FileHandle named = input == "-" ? nullptr : infer::open_file(input, "rbe");
  std::FILE* pipe = input == "-" ? stdin : named.get();
  if (pipe == nullptr) return fail(Fault::invalid, "{}", infer::last_system_error());
  auto upload = service.begin_upload(std::nullopt);
  std::string piece(1 << 16, '\0');
  while (upload && std::feof(pipe) == 0) {
    const std::size_t count = std::fread(piece.data(), 1, piece.size(), pipe);
    if (std::ferror(pipe) != 0) return fail(Fault::invalid, "{}", infer::last_system_error());
    if (auto stored = (*upload)->append({piece.data(), count}); !stored) return std::unexpected(stored.error());
  }
  return upload;
}

/// Runs a few files side by side, and gives their results in order. One caller.
class Batch {
 public:
  Batch(const Options& options, std::unique_ptr<speech::Service> service, std::size_t most_running)
      : options_(options), most_running_(most_running), service_(std::move(service)) {}

  Result<speech::Transcript> next() {
    const std::size_t wanted = taken_++;
    for (std::unique_lock lock(mutex_);;) {
      if (auto found = results_.extract(wanted)) {
        bar_.hide();
        return std::move(found.mapped());
      }
      if (started_ < options_.inputs.size() && shares_.size() < most_running_) {
        shares_[started_] = 0;
        lock.unlock();
        start(started_++);
        lock.lock();
        continue;
      }
      changed_.wait(lock);
      auto done = static_cast<double>(started_ - shares_.size());
      for (const auto& [index, share] : shares_) done += share;
      if (done > 0) bar_.show(done / static_cast<double>(options_.inputs.size()));
    }
  }

 private:
  void start(std::size_t index) {
    speech::Job job{.request = options_.request};
    job.progress = [this, index](auto /*segments*/, Duration reached, std::optional<Duration> length) {
      const std::scoped_lock lock(mutex_);
      if (length) shares_[index] = to_seconds(reached) / to_seconds(*length);
      changed_.notify_one();
    };
    job.done = [this, index](Result<speech::Transcript> result) {
      const std::scoped_lock lock(mutex_);
      shares_.erase(index);
      results_.emplace(index, std::move(result));
      changed_.notify_one();
    };
    const std::string& input = options_.inputs[index];
    if (std::error_code absent; input != "-" && !std::filesystem::is_fifo(input, absent)) {
      return service_->submit(input, std::move(job));
    }
    auto upload = spool_pipe(*service_, input);
    if (!upload) return job.done(std::unexpected(upload.error()));
    service_->submit(std::move(*upload), std::move(job));
  }

  const Options& options_;
  const std::size_t most_running_;
  ProgressBar bar_{"Transcribing"};
  std::size_t started_ = 0;
  std::size_t taken_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::size_t, double> shares_;  ///< How far each running file is.
  std::map<std::size_t, Result<speech::Transcript>> results_;
  std::unique_ptr<speech::Service> service_;  ///< Last, since its callbacks use the rest.
};

std::string tsv_name(std::string_view name) {
  std::string field;
  for (const char letter : name) {
    field += letter == '\t' ? "\\t" : letter == '\n' ? "\\n" : letter == '\r' ? "\\r" : std::string(1, letter);
  }
  return field;
}

std::string transcript_text(const Options& options, const std::string& input, const speech::Transcript& transcript) {
  const std::string& format = options.transcript_format;
  if (format == "srt") return speech::srt_text(transcript.segments);
  if (format == "vtt") return speech::vtt_text(transcript.segments);
  const std::string text = speech::plain_text(transcript.segments);
  if (format == "text") return text + '\n';
  if (format == "tsv") return tsv_name(input) + '\t' + text + '\n';
  JsonObject line;
  line.add("file", input);
  line.add("language", transcript.language);
  line.add("duration", rounded(to_seconds(transcript.duration), 3));
  line.add("text", text);
  speech::add_segments(line, transcript.segments);
  speech::add_words(line, transcript.segments, options.request.words);
  line.add_if(!transcript.warnings.empty(), "warnings", transcript.warnings);
  return json_text(line.finish()) + '\n';
}

std::filesystem::path transcript_file(const Options& options, const std::string& input) {
  const std::string stem = input == "-" ? "stdin" : std::filesystem::path(input).stem();
  const std::string extension = options.transcript_format == "text" ? "txt" : options.transcript_format;
  return std::filesystem::path(options.output_dir) / (stem + '.' + extension);
}

Result<> prepare_output_dir(const Options& options) {
  if (options.output_dir.empty()) return {};
  std::map<std::filesystem::path, std::string> writers;
  std::error_code error;
  for (const std::string& input : options.inputs) {
    const auto [entry, fresh] = writers.emplace(transcript_file(options, input), input);
    if (!fresh) {
      return fail(Fault::invalid, "{} and {} would both be written to {}; rename one, or run them apart", entry->second,
                  input, entry->first.string());
    }
    if (equivalent(entry->first, input, error)) return fail(Fault::invalid, "{} would be overwritten", input);
  }
  std::filesystem::create_directories(options.output_dir, error);
  if (error) return fail(Fault::invalid, "--output-dir {}: {}", options.output_dir, error.message());
  return {};
}

Result<> write_transcript(const Options& options, const std::string& input, const speech::Transcript& transcript) {
  for (const std::string& warning : transcript.warnings) log::warning("{}: {}", input, warning);
  const bool printed = options.output_dir.empty();
  std::ofstream file;
  if (!printed) file.open(transcript_file(options, input));
  if ((printed ? std::cout : file) << transcript_text(options, input, transcript) << std::flush) return {};
  return fail(Fault::invalid, "{} cannot be written: {}",
              printed ? "standard output" : transcript_file(options, input).string(), infer::last_system_error());
}

}  // namespace

Result<> transcribe(const Options& options) {
  const int threads = options.threads > 0 ? options.threads : sched::usable_cores();
  auto service = prepare_output_dir(options).and_then([&] { return start_loaded_service(options, threads); });
  if (!service) return std::unexpected(service.error());
  Batch batch(options, std::move(*service), threads + 1);
  return for_each_input(options, [&](const std::string& input) -> Result<> {
    const Result<speech::Transcript> transcript = batch.next();
    if (!transcript) return fail(transcript.error().fault, "{}: {}", input, transcript.error().message);
    return write_transcript(options, input, *transcript);
  });
}

}  // namespace watchword::app
