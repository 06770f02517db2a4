#include "speech/engines/whisper/fetch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "infer/model_size.hpp"
#include "infer/safetensors.hpp"
#include "speech/engines/whisper/checkpoint.hpp"

namespace watchword::whisper {
namespace {

namespace fs = std::filesystem;

constexpr const char* shard_index = "model.safetensors.index.json";

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

const infer::Model* pinned_source(const std::string& name) {
  const auto found = std::ranges::find_if(infer::registry(), [&](const infer::Model& source) {
    return source.family == infer::Family::whisper &&
           (name == source.name || name == source.repository || "whisper-" + name == source.name);
  });
  return found == infer::registry().end() ? nullptr : &*found;
}

bool is_repository(const std::string& name) {
  return std::ranges::count(name, '/') == 1 && !name.ends_with('/') && !name.contains("..") &&
         std::isalnum(static_cast<unsigned char>(name.front())) != 0;
}

/// The names that people give a repository's folder.
std::vector<std::string> folder_names(const std::string& name) {
  const infer::Model* const pinned = pinned_source(name);
  const std::string& repository = pinned != nullptr ? pinned->repository : name;
  if (!is_repository(repository))
    return infer::is_plain_model_name(name) ? std::vector{name} : std::vector<std::string>();
  const std::string owner = repository.substr(0, repository.find('/'));
  const std::string model = repository.substr(owner.size() + 1);
  std::vector<std::string> names{name, repository, owner + "--" + model};
  // Someone else's "whisper-tiny" is not the one in a folder of that name.
  if (pinned != nullptr || pinned_source(model) == nullptr) names.push_back(model);
  return names;
}

/// Weights are downloaded last, so a cached model that has them has everything.
bool has_weights(const fs::path& folder) {
  const auto is_here = [&](const std::string& file) {
    std::error_code ignored;
    return fs::is_regular_file(folder / file, ignored);
  };
  if (is_here("model.safetensors")) return true;
  const auto shards = infer::Safetensors::shards(folder / shard_index);
  return shards && std::ranges::all_of(*shards, is_here);
}

Result<fs::path> download_repository(const infer::ModelStore& store, const std::string& name,
                                     const infer::ProgressCallback& progress, std::stop_token stop) {
  const auto get = [&](const std::vector<std::string>& files, std::uint64_t max_bytes = max_json_bytes) {
    infer::Model source{.name = name, .repository = name};
    for (const std::string& file : files) source.files.push_back({.name = file, .max_bytes = max_bytes});
    return store.fetch(source, progress, stop);
  };
  const auto is_absent = [](const Result<fs::path>& got) { return !got && got.error().fault == Fault::not_found; };

  auto folder = get({"config.json"});
  if (!folder) return folder;
  if (const auto sizes = read_dimensions(*folder); !sizes) return std::unexpected(sizes.error());
  if (auto got = get({"generation_config.json"}); !got && !is_absent(got)) return got;

  auto tokenizer = get({"tokenizer.json"});
  if (is_absent(tokenizer)) tokenizer = get({"vocab.json", "added_tokens.json"});
  if (!tokenizer) return tokenizer;

  if (auto whole = get({"model.safetensors"}, infer::max_model_file_bytes); !is_absent(whole)) return whole;
  auto index = get({shard_index});
  if (is_absent(index)) {
    return fail(Fault::not_found, "{} has no weights as safetensors; choose a repository that has, or convert them",
                name);
  }
  return index.and_then([](const fs::path& place) { return infer::Safetensors::shards(place / shard_index); })
      .and_then([&](const std::vector<std::string>& shards) { return get(shards, infer::max_model_file_bytes); });
}

}  // namespace

fs::path find(const infer::ModelStore& store, const std::string& name) {
  const infer::Model* const pinned = pinned_source(name);
  if (pinned == nullptr && is_folder(name)) return name;
  if (!store.folder().empty()) {
    for (const std::string& candidate : folder_names(name)) {
      if (is_folder(store.folder() / candidate)) return store.folder() / candidate;
    }
  }
  if (pinned != nullptr) return store.find(*pinned);
  return is_repository(name) && has_weights(store.cache() / name) ? store.cache() / name : fs::path();
}

bool is_speech_model(const std::string& name) {
  std::error_code ignored;
  return pinned_source(name) != nullptr ||
         (is_repository(name) && !to_lower(name).ends_with(".onnx") && !fs::exists(name, ignored));
}

Result<fs::path> fetch(const infer::ModelStore& store, const std::string& name, const infer::ProgressCallback& progress,
                       std::stop_token stop) {
  if (fs::path found = find(store, name); !found.empty()) return found;
  if (const infer::Model* const pinned = pinned_source(name)) return store.fetch(*pinned, progress, stop);
  if (is_repository(name)) return download_repository(store, name, progress, stop);
  std::string listed;
  for (const std::string& known : infer::model_names(infer::Task::speech)) listed += known + ", ";
  return fail(Fault::not_found,
              "there is no speech model \"{}\"; use {}a Hugging Face name "
              "such as openai/whisper-large-v3-turbo, or the path of a folder",
              name, listed);
}

}  // namespace watchword::whisper
