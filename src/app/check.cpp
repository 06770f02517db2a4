
#include "app/setup.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "store/database.hpp"

namespace watchword::app {

Result<> check(const Options& options) {
  const auto configuration = read_configuration(options);
  if (!configuration) return std::unexpected(configuration.error());
  for (const std::string& warning : configuration->warnings()) log::warning("{}", warning);
  print_line("Configuration: valid; cameras: {}", configuration->cameras().size());

  const infer::ModelStore models = model_store(options);
  for (const std::string& name : models_named(*configuration)) {
    if (auto known = check_model_name(models, name); !known) return known;
    print_line("Model: {}", name);
  }
  return store::Database::check(server_settings(*configuration, options).data).transform([](const std::string& found) {
    print_line("Database: {}", found);
  });
}

}  // namespace watchword::app
