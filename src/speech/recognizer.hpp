#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "base/error.hpp"
#include "infer/model_store.hpp"
#include "speech/language.hpp"
#include "speech/transcript.hpp"

namespace watchword::speech {

struct Language {
  std::string code;  ///< Such as "en".
  std::string name;  ///< Such as "english".
};

enum class Effort {
  full,
  quick,          ///< One try.
  other_language  ///< One try, and none if the expected language is spoken.
};

/// What is known of one window, beyond the request.
struct Guidance {
  Effort effort = Effort::full;
  std::string expected_language;  ///< See choose_language(). The request's own comes first.
  bool language_may_change = true;
  bool prompted = true;   ///< False leaves out the request's prompt.
  std::vector<int> said;  ///< The tokens with which the window begins. Only what follows them is wanted.
  Duration said_until{};
  std::vector<int> earlier;  ///< Tokens from just before the window, which follow the prompt.
};

struct Recognition {
  std::string language;
  LanguageOdds odds;  ///< They do not depend on the guidance.
  std::vector<Segment> segments;
};

/// Turns one window of sound into text. It is constant, so all workers share one, and a result depends on the
/// arguments alone.
class Recognizer {
 public:
  static constexpr Duration longest_window = std::chrono::seconds(30);

  virtual ~Recognizer() = default;

  /// English alone for a model that knows no other.
  virtual std::span<const Language> languages() const = 0;

  /// Its work for a second of sound, in a measure that holds between the models of one engine.
  virtual double cost() const { return 1; }

  /// Fails for a request that this model cannot serve, and gives a warning for each part that it leaves out.
  virtual Result<std::vector<std::string>> check(const Request& /*request*/) const { return {}; }

  /// `samples` are at media::speech_rate. Times count from the first of them, and lie within them. Runs on the calling
  /// thread, and fails as cancelled soon after `stop`.
  virtual Result<Recognition> recognize(std::span<const float> samples, const Request& request,
                                        const Guidance& guidance, std::stop_token stop) const = 0;
};

/// Finds or downloads a model, and builds it.
using LoadRecognizer =
    std::function<Result<std::shared_ptr<const Recognizer>>(const infer::ProgressCallback&, std::stop_token)>;

}  // namespace watchword::speech
