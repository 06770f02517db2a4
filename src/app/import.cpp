#include "config/frigate/import.hpp"

#include <iostream>

#include "app/commands.hpp"
#include "base/format.hpp"
#include "base/url.hpp"

namespace watchword::app {

Result<> import_frigate(const Options& options) {
  return config::frigate::import_file(options.inputs.front()).transform([](const config::frigate::Imported& imported) {
    print_line("{}", imported.yaml);
    for (const std::string& note : imported.notes) std::cerr << hide_passwords(note) << '\n';
  });
}

}  // namespace watchword::app
