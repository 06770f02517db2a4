#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "base/error.hpp"
#include "infer/model_store.hpp"
#include "speech/transcript.hpp"

namespace watchword::speech {

struct Language {
  std::string code;  ///< Such as "en".
  std::string name;  ///< Such as "english".
};

/// Turns one window of sound into text. It is constant, so all workers share one, and a result depends on the
/// arguments alone.
class Recognizer {
 public:
  static constexpr Duration longest_window = std::chrono::seconds(30);

  /// `quick` is for a result that will soon be replaced: it may skip retries.
  enum class Effort { full, quick };

  virtual ~Recognizer() = default;

  /// English alone for a model that knows no other.
  virtual std::span<const Language> languages() const = 0;

  /// `samples` are at media::speech_rate. Times count from the first of them, and lie within them. Runs on the calling
  /// thread, and fails as cancelled soon after `stop`.
  virtual Result<Transcript> recognize(std::span<const float> samples, const Request& request, Effort effort,
                                       std::stop_token stop) const = 0;
};

/// Finds or downloads a model, and builds it.
using LoadRecognizer =
    std::function<Result<std::shared_ptr<const Recognizer>>(const infer::ProgressCallback&, std::stop_token)>;

}  // namespace watchword::speech
