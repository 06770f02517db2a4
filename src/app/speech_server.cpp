#include "app/speech_server.hpp"

#include "app/setup.hpp"
#include "base/log.hpp"
#include "sched/cores.hpp"
#include "speech/engines/whisper/load.hpp"

namespace watchword::app {

Result<> SpeechServer::start(const Options& options, const config::Server& settings,
                             std::shared_ptr<const access::Gate> gate, std::shared_ptr<DiskBudget> budget) {
  if (!settings.speech.enabled) return {};
  const int threads = options.threads > 0 ? options.threads : sched::usable_cores();
  const auto load = [store = model_store(options), speech = settings.speech, threads](
                        const infer::ProgressCallback& progress, std::stop_token stop) {
    return whisper::fetch(store, speech.model, progress, stop).and_then([&](const std::filesystem::path& folder) {
      return whisper::load(folder, speech.precision, speech.device, threads, stop);
    });
  };
  service_ = speech::start_service({.settings = settings.speech,
                                    .load = load,
                                    .models = models_folder(options),
                                    .spool = settings.data,
                                    .threads = threads,
                                    .express_threads = options.threads > 0 ? 0 : threads,
                                    .budget = std::move(budget)});

  if (!gate) gate = std::make_shared<access::Gate>(settings.token);
  if (settings.grpc) {
    auto started = rpc::Server::start(*settings.grpc, gate, settings.tls, *service_);
    if (!started) return std::unexpected(started.error());
    grpc_ = std::move(*started);
    print_line("gRPC: {}", spell_address({settings.grpc->host, grpc_->port()}));
  }
  if (settings.wyoming) {
    auto started = wyoming::Server::start(*settings.wyoming, settings.wyoming_clients, *service_);
    if (!started) return std::unexpected(started.error());
    wyoming_ = std::move(*started);
    print_line("Wyoming: {}", spell_address({settings.wyoming->host, wyoming_->port()}));
    log::info(
        "Wyoming has no login or TLS: whoever can reach its port, and is among `speech.wyoming_clients`, may use it");
  }
  return {};
}

void SpeechServer::drain() {
  // The whole stop has two seconds.
  constexpr std::chrono::milliseconds grace(700);
  if (service_ && !std::exchange(drained_, true)) service_->stop(mono_now() + grace);
}

void SpeechServer::stop_listening() {
  drain();
  grpc_.reset();
  wyoming_.reset();
}

}  // namespace watchword::app
