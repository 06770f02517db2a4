#include "app/speech_listeners.hpp"

#include "app/setup.hpp"
#include "base/log.hpp"
#include "speech/engines/whisper/load.hpp"

namespace watchword::app {

std::unique_ptr<speech::Service> start_speech(const Options& options, const config::Server& settings, int cores,
                                              std::shared_ptr<DiskBudget> budget, access::Usage& usage) {
  if (!settings.speech.enabled) return nullptr;
  const whisper::LoadOptions loading{settings.speech.precision, settings.speech.device, cores,
                                     model_store(options).cache()};
  const auto load = [store = model_store(options), speech = settings.speech, loading](
                        const infer::ProgressCallback& progress, std::stop_token stop) {
    return whisper::fetch(store, speech.model, progress, stop).and_then([&](const std::filesystem::path& folder) {
      return whisper::load(folder, loading, stop);
    });
  };
  const auto find_other = [store = model_store(options), loading](const std::string& name, std::stop_token stop) {
    return whisper::fetch(store, name, {}, stop).and_then([&](const std::filesystem::path& folder) {
      return whisper::memory_needed(folder, loading.precision).transform([&](std::uint64_t bytes) {
        return speech::FoundRecognizer{bytes, std::bind_front(whisper::load, folder, loading)};
      });
    });
  };
  return speech::start_service(
      {.settings = settings.speech,
       .load = load,
       .models = models_folder(options),
       .spool = settings.data,
       .threads = cores,
       .express_threads = options.threads > 0 ? 0 : cores,
       .extra_threads = options.threads > 0 ? 0 : cores,
       .budget = std::move(budget),
       .find_recognizer = find_other,
       .find_speaker_model = std::bind_front(fetch_speaker_model, model_store(options), infer::ProgressCallback()),
       .charge = std::bind_front(&access::Usage::charge, &usage)});
}

Result<std::unique_ptr<SpeechListeners>> SpeechListeners::start(const config::Server& settings, speech::Service* speech,
                                                                const std::shared_ptr<const access::Gate>& gate) {
  auto listeners = std::make_unique<SpeechListeners>(speech);
  if (speech == nullptr) return listeners;
  if (settings.grpc) {
    auto started = rpc::Server::start(*settings.grpc, gate, settings.tls, *speech);
    if (!started) return std::unexpected(started.error());
    listeners->grpc_ = std::move(*started);
    print_line("gRPC: {}", spell_address({settings.grpc->host, listeners->grpc_->port()}));
  }
  if (settings.wyoming) {
    auto started = wyoming::Server::start(*settings.wyoming, settings.wyoming_clients, *speech);
    if (!started) return std::unexpected(started.error());
    listeners->wyoming_ = std::move(*started);
    print_line("Wyoming: {}", spell_address({settings.wyoming->host, listeners->wyoming_->port()}));
    log::info(
        "Wyoming has no login or TLS: whoever can reach its port, and is among `speech.wyoming_clients`, may use it");
  }
  return listeners;
}

void SpeechListeners::drain() {
  // The whole stop has two seconds.
  constexpr std::chrono::milliseconds grace(700);
  if (speech_ != nullptr) std::exchange(speech_, nullptr)->stop(mono_now() + grace);
}

}  // namespace watchword::app
