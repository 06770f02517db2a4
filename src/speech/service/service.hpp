#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "base/disk_budget.hpp"
#include "base/problem.hpp"
#include "config/settings/speech.hpp"
#include "infer/model_status.hpp"
#include "media/pcm_format.hpp"
#include "sched/pool.hpp"
#include "speech/recognizer.hpp"

namespace watchword::speech {

/// A file on its way in. It holds a place among the jobs and its share of the spool until it is submitted or
/// destroyed. It has no name on disk, so not even a crash leaves it behind. One caller at a time.
class Upload {
 public:
  virtual ~Upload() = default;

  /// Waits for the disk, so it is not for a network thread. Fails as too_large, or as overloaded by a full spool.
  virtual Result<> append(std::string_view bytes) = 0;
};

/// A file's job. Its callbacks run one at a time, on any thread, and must not wait.
struct Job {
  Request request;
  std::stop_token stop;  ///< Cancels it, waiting or running.

  /// Optional. The new segments of each window, in order, and how far into the file the job is. The length is an
  /// estimate, and absent if the file does not tell.
  std::function<void(std::span<const Segment>, Duration reached, std::optional<Duration> length)> progress;

  /// Called exactly once, perhaps before submit() returns.
  std::move_only_function<void(Result<Transcript>)> done;
};

/// What a live stream says. These run one at a time, on any thread, and must not wait.
struct Listener {
  /// Optional. A guess at the words that follow the last final, which the next result replaces.
  std::function<void(const Transcript&)> partial;

  /// Words that will not change, in order, and never skipped. They come as soon as two guesses agree on them, or else
  /// at the end of their utterance. Times count from the stream's start.
  std::function<void(const Transcript&)> final;

  /// Called exactly once and last: with the length of the sound after finish(), or else with why it ended.
  std::move_only_function<void(Result<Duration>)> done;

  /// Optional. No guesses are made without `partial`, or while this gives false.
  std::function<bool()> wants_partial;

  /// Optional. Told where each utterance with words ends, after its last final.
  std::function<void(Duration)> pause;

  /// Optional. Told of speech for which no words were found.
  std::function<void(Span)> uncovered;

  /// Optional. Told of each part of the request that the model leaves out.
  std::function<void(const std::string&)> warning;
};

/// Live sound from one client. Destroying it cancels what is left. No call waits; one caller at a time.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Bytes may be cut anywhere. `ready` is called once, on any thread and perhaps at once, when there is room for
  /// more or the stream is over. The caller reads nothing more from its client until then, so no sound is lost.
  virtual void feed(std::string pcm, std::move_only_function<void()> ready) = 0;

  /// No more sound comes. The last words follow, and then `done`.
  virtual void finish() = 0;
};

struct InHand {
  int files = 0;  ///< Arriving, waiting or running.
  int streams = 0;
};

struct NamedLedger {
  std::string name;
  sched::LedgerSnapshot ledger;
};

/// Speech to text for every way in. Safe on any thread, and no call but stop() waits. Work waits while the model
/// loads, and fails as unavailable if it cannot. Uploads and streams must not outlive the service.
class Service {
 public:
  virtual ~Service() = default;

  virtual const config::Speech& settings() const = 0;
  virtual infer::ModelStatus model() const = 0;

  /// Empty until the model is ready.
  virtual std::vector<Language> languages() const = 0;

  /// Fails for a request that would be refused however idle the server is, as far as that shows before a model loads.
  virtual Result<> check(const Request& /*request*/) const { return {}; }

  /// Refuses as too_large, overloaded or unavailable before a byte is read.
  virtual Result<std::unique_ptr<Upload>> begin_upload(std::optional<std::uint64_t> announced_bytes,
                                                       const Urgency& urgency = {}) = 0;

  /// A request's language may be a code, a tag such as "en-US", or an English name. A bad request, or a file with no
  /// sound in it, fails as invalid; a file that lasts too long, as too_large. One that cannot be on time fails as
  /// overloaded, or as expired if that shows only later.
  virtual void submit(std::unique_ptr<Upload> upload, Job job) = 0;
  virtual void submit(const std::filesystem::path& file, Job job) = 0;

  /// After a refusal, nothing of the listener is called.
  virtual Result<std::unique_ptr<Stream>> open_stream(const Request& request, media::PcmFormat format,
                                                      Listener listener) = 0;

  /// "speech" for files, "speech.final" and "speech.partial" for streams.
  virtual std::vector<NamedLedger> ledgers() const = 0;

  virtual sched::Pool& workers() = 0;

  virtual InHand in_hand() const { return {}; }

  /// What makes transcription fail for the server's own reasons, each until it next works.
  virtual Problems problems() const { return {}; }

  /// Meanwhile work of low priority is refused, and streams get no partials.
  virtual void give_up_low_priority(bool given_up) = 0;

  /// Refuses new work, lets the rest run until `deadline`, and then cancels it. Returns after every `done`.
  virtual void stop(MonoTime deadline) = 0;
};

class VoiceModel;

/// A model that is on this machine, but not loaded.
struct FoundRecognizer {
  std::uint64_t memory_bytes = 0;
  std::function<Result<std::shared_ptr<const Recognizer>>(std::stop_token)> load;
};

/// Counts sound against an API token, or fails because that much is not left. Zero asks whether any is, and less gives
/// back. It must not wait.
using ChargeQuota = std::function<Result<>(const std::string& token, Duration sound)>;

struct ServiceParts {
  config::Speech settings;
  LoadRecognizer load;
  std::filesystem::path models;  ///< The user's folder, where silero_vad.onnx is looked for first. May be empty.
  std::filesystem::path spool;   ///< The folder for uploads.
  int threads = 1;
  std::shared_ptr<const VoiceModel> voice;  ///< Empty to have Silero VAD loaded.
  int express_threads = 0;                  ///< Further ones, on which short work runs beside long windows.
  int extra_threads = 0;               ///< Still further ones, which are started while workers wait and cores are free.
  std::shared_ptr<DiskBudget> budget;  ///< Of the spool's disk. May be empty.

  // These may download, and may be empty.
  std::function<Result<FoundRecognizer>(const std::string& name, std::stop_token)> find_recognizer;
  std::function<Result<std::filesystem::path>(std::stop_token)> find_speaker_model;

  ChargeQuota charge;  ///< May be empty.
};

/// Returns at once, and loads the model in the background.
std::unique_ptr<Service> start_service(ServiceParts parts);

}  // namespace watchword::speech
