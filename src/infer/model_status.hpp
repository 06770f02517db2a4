#pragma once

#include <optional>
#include <string>

#include "infer/model_store.hpp"

namespace watchword::infer {

struct ModelStatus {
  enum class State { loading, ready, failed };

  std::string name;  ///< As the settings have it.
  State state = State::loading;
  std::string model;  ///< What the name came to.
  std::string note;
  std::optional<DownloadProgress> download;
};

}  // namespace watchword::infer
