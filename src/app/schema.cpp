#include <iostream>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "config/file_schema.hpp"

namespace watchword::app {

Result<> print_schema(const Options& options) {
  std::cout << (options.schema_format == "markdown" ? config::settings_reference()
                                                    : config::file_schema().dump(2) + '\n');
  if (!std::cout.flush()) return fail(Fault::invalid, "the schema could not be written; check where the output goes");
  return {};
}

}  // namespace watchword::app
