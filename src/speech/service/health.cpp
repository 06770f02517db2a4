#include "speech/service/health.hpp"

namespace watchword::speech {
namespace {

Problem describe_failure(Health::Part part, const std::string& cause) {
  if (part == Health::Part::spool) {
    return {.kind = "speech.spool",
            .message = formatted("Uploads cannot be stored for transcription: {}.", cause),
            .advice = "Check that the data folder is there, can be written to, and has room."};
  }
  const bool voice = part == Health::Part::voice;
  return {.kind = "speech.failing",
          .subject = voice ? "voice detector" : "speech model",
          .message = formatted("Transcription fails in the {}: {}.", voice ? "voice detector" : "speech model", cause),
          .advice = "Check that the machine has free memory. If it goes on, download the model again and restart."};
}

template <class Call>
auto call_and_report(Health& health, Health::Part part, const Call& call) try {
  auto result = call();
  if (result) {
    health.worked(part);
  } else if (Error& error = result.error(); error.fault != Fault::cancelled && error.param.empty()) {
    // It names no field of the request, so the client is not to blame.
    if (error.fault == Fault::invalid) error.fault = Fault::internal;
    health.failed(part, error.message);
  }
  return result;
} catch (const std::exception& exception) {
  health.failed(part, exception.what());
  throw;
}

class MonitoredRecognizer final : public Recognizer {
 public:
  MonitoredRecognizer(std::shared_ptr<const Recognizer> model, Health& health)
      : model_(std::move(model)), health_(health) {}

  std::span<const Language> languages() const override { return model_->languages(); }

  double cost() const override { return model_->cost(); }
  Result<std::vector<std::string>> check(const Request& request) const override { return model_->check(request); }

  Result<Recognition> recognize(std::span<const float> samples, const Request& request, const Guidance& guidance,
                                std::stop_token stop) const override {
    return call_and_report(health_, Health::Part::recognizer,
                           [&] { return model_->recognize(samples, request, guidance, stop); });
  }

 private:
  std::shared_ptr<const Recognizer> model_;
  Health& health_;
};

class MonitoredVoice final : public VoiceModel {
 public:
  MonitoredVoice(std::shared_ptr<const VoiceModel> model, Health& health) : model_(std::move(model)), health_(health) {}

  Result<std::vector<float>> score(std::vector<float> rows, std::vector<float>& memory) const override {
    return call_and_report(health_, Health::Part::voice, [&] { return model_->score(std::move(rows), memory); });
  }

 private:
  std::shared_ptr<const VoiceModel> model_;
  Health& health_;
};

}  // namespace

void Health::failed(Part part, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  causes_[part] = cause;
}

void Health::worked(Part part) {
  const std::scoped_lock lock(mutex_);
  causes_.erase(part);
}

Problems Health::problems() const {
  const std::scoped_lock lock(mutex_);
  Problems problems;
  for (const auto& [part, cause] : causes_) problems.push_back(describe_failure(part, cause));
  return problems;
}

std::shared_ptr<const Recognizer> monitored(std::shared_ptr<const Recognizer> model, Health& health) {
  return std::make_shared<MonitoredRecognizer>(std::move(model), health);
}

std::shared_ptr<const VoiceModel> monitored(std::shared_ptr<const VoiceModel> model, Health& health) {
  return std::make_shared<MonitoredVoice>(std::move(model), health);
}

}  // namespace watchword::speech
