
#include "app/progress_bar.hpp"
#include "app/setup.hpp"
#include "base/format.hpp"
#include "speech/engines/whisper/fetch.hpp"

namespace watchword::app {

Result<> list_models(const Options& options) {
  constexpr std::string_view row = "{:<20} {:<10} {:<12} {}";
  print_line(row, "NAME", "PURPOSE", "LICENCE", "PLACE");
  const infer::ModelStore store = model_store(options);
  for (const infer::Model& model : infer::registry()) {
    const auto path = model.family == infer::Family::whisper ? whisper::find(store, model.name) : store.find(model);
    print_line(row, model.name, task_name(model.task), model.licence, path.empty() ? "not downloaded" : path.string());
  }
  return {};
}

Result<> pull_models(const Options& options) {
  const infer::ModelStore store = model_store(options);
  const auto pull = [&](const std::string& name) {
    // Which model "auto" stands for is known only once one has loaded.
    const Result<std::string> chosen =
        name == vision::automatic_model
            ? load_with_progress(options, name, infer::Device::cpu).transform([](const auto& loaded) {
                return loaded.name;
              })
            : name;
    return chosen
        .and_then([&](const std::string& model) {
          if (model == "campplus") return fetch_speaker_model(store, download_bar(), {});
          return whisper::is_speech_model(model) ? whisper::fetch(store, model, download_bar())
                                                 : store.fetch(model, download_bar());
        })
        .transform([](const std::filesystem::path& place) { print_line("{}", place.string()); });
  };
  return options.inputs.empty() ? pull(std::string(vision::automatic_model)) : for_each_input(options, pull);
}

}  // namespace watchword::app
