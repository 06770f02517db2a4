#pragma once

#include <functional>
#include <set>

#include "app/commands.hpp"
#include "config/configuration.hpp"
#include "vision/detect/load_detector.hpp"

/// What several commands need before they can start.
namespace watchword::app {

/// Empty if there is none.
std::string configuration_file(const Options& options);

/// Fails if a device that the settings name cannot be had. Call it before any model loads or video is read.
Result<> use_accelerators(const config::Server& settings);

/// The file that --config names, or else watchword.yml if it is there, or else the defaults.
Result<config::Configuration> read_configuration(const Options& options);

/// The same for a command that works on files, whose result a watchword.yml that happens to lie here must not change
/// unasked: only --config or --camera brings one in.
Result<config::Configuration> read_asked_configuration(const Options& options);

/// The file's settings, with the command line's and the environment's laid over them.
config::Server server_settings(const config::Configuration& configuration, const Options& options);

/// As HOST:PORT.
std::string spell_address(const config::Address& address);

/// Empty when the user has named none.
std::filesystem::path models_folder(const Options& options);
infer::ModelStore model_store(const Options& options);

/// campplus.onnx in the user's folder comes first.
Result<std::filesystem::path> fetch_speaker_model(const infer::ModelStore& store,
                                                  const infer::ProgressCallback& progress, std::stop_token stop);

std::set<std::string> models_named(const config::Configuration& configuration);

/// Fails for a name that is neither a known model nor a file, without loading or downloading anything.
Result<> check_model_name(const infer::ModelStore& store, const std::string& name);

/// Fails for a camera's label that its models lack, and logs what rules name in vain. It may load a model.
Result<> check_names(const infer::ModelStore& store, const config::Configuration& configuration);

/// Refuses a model or a label that a change brings in and that cannot be had. Those in use already are let be.
Result<> check_change(const infer::ModelStore& store, const config::Configuration& before,
                      const config::Configuration& after);

/// Shows a download's progress, and logs why the first choice was passed over.
Result<vision::LoadedDetector> load_with_progress(const Options& options, const std::string& name,
                                                  infer::Device device);

/// Runs `step` on each input, and names those that fail without stopping for them.
Result<> for_each_input(const Options& options, const std::function<Result<>(const std::string&)>& step);

}  // namespace watchword::app
