#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace watchword::infer {

struct ModelFile {
  std::string name;
  std::string sha256;  ///< Empty when it is not pinned.
  std::uint64_t max_bytes = 0;
};

/// Where a model comes from. One from Hugging Face is kept as a folder with the model's name; any other is one file.
struct ModelSource {
  std::string name;
  std::string purpose;  ///< "detector" or "speech".
  std::string licence;
  std::string address;     ///< Of the folder on the web that holds the file,
  std::string repository;  ///< or else a Hugging Face repository, as "owner/name".
  std::string revision = "main";
  std::vector<ModelFile> files;
};

/// The models that are known by name.
std::span<const ModelSource> catalogue();

}  // namespace watchword::infer
