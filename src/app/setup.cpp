#include "app/setup.hpp"

#include "app/progress_bar.hpp"
#include "base/environment.hpp"
#include "base/log.hpp"

namespace watchword::app {

std::string configuration_file(const Options& options) {
  const std::string usual = "watchword.yml";
  return options.config.empty() && std::filesystem::exists(usual) ? usual : options.config;
}

Result<> use_accelerators(const config::Server& settings) {
  return infer::check_device(settings.detector_device)
      .and_then([&] { return infer::check_device(settings.speech.device); })
      .and_then([&] { return media::choose_hwaccel(settings.hwaccel); });
}

Result<config::Configuration> read_configuration(const Options& options) {
  const std::string file = configuration_file(options);
  return file.empty() ? config::Configuration() : config::Configuration::read(file);
}

Result<config::Configuration> read_asked_configuration(const Options& options) {
  return options.config.empty() && options.camera.empty() ? config::Configuration() : read_configuration(options);
}

config::Server server_settings(const config::Configuration& configuration, const Options& options) {
  config::Server settings = configuration.server();
  if (!options.listen.empty()) settings.listen = config::parse_address(options.listen).value();
  if (!options.data.empty()) settings.data = options.data;
  if (settings.token.empty()) settings.token = environment_variable("WATCHWORD_TOKEN");
  if (settings.key_file.empty()) settings.key_file = environment_variable("WATCHWORD_KEY_FILE");
  return settings;
}

std::string spell_address(const config::Address& address) { return address.text(); }

std::filesystem::path models_folder(const Options& options) {
  return options.models.empty() ? environment_variable("WATCHWORD_MODELS") : options.models;
}

infer::ModelStore model_store(const Options& options) { return infer::ModelStore(models_folder(options)); }

Result<std::filesystem::path> fetch_speaker_model(const infer::ModelStore& store,
                                                  const infer::ProgressCallback& progress, std::stop_token stop) {
  std::filesystem::path own = store.folder() / "campplus.onnx";
  if (std::error_code absent; !store.folder().empty() && is_regular_file(own, absent)) return own;
  return store.fetch(*infer::find_model("campplus"), progress, std::move(stop));
}

std::set<std::string> models_named(const config::Configuration& configuration) {
  std::set<std::string> names{configuration.default_analysis().region_model,
                              configuration.default_analysis().sweep_model};
  for (const config::Camera& camera : configuration.cameras()) {
    names.insert({camera.analysis.region_model, camera.analysis.sweep_model});
  }
  return names;
}

Result<> check_model_name(const infer::ModelStore& store, const std::string& name) {
  if (name == vision::automatic_model || std::ranges::contains(infer::model_names(infer::Task::detector), name))
    return {};
  return store.fetch(name).transform([](const auto&) {});
}

Result<vision::LoadedDetector> load_with_progress(const Options& options, const std::string& name,
                                                  infer::Device device) {
  auto loaded = vision::load_detector(model_store(options), name, device, std::max(options.threads, 1), download_bar());
  if (loaded && !loaded->note.empty()) log::warning("{}", loaded->note);
  return loaded;
}

Result<> for_each_input(const Options& options, const std::function<Result<>(const std::string&)>& step) {
  if (options.inputs.size() == 1) return step(options.inputs.front());
  int failures = 0;
  for (const std::string& input : options.inputs) {
    if (const Result<> outcome = step(input); !outcome) {
      log::error("{}", outcome.error().message);
      ++failures;
    }
  }
  if (failures > 0) return fail(Fault::invalid, "{} of {} failed", failures, options.inputs.size());
  return {};
}

}  // namespace watchword::app
