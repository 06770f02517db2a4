#include "infer/model_store.hpp"

#include <algorithm>
#include <charconv>

#include "base/environment.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "infer/download.hpp"

namespace watchword::infer {
namespace {

namespace fs = std::filesystem;

std::string trimmed_variable(const char* name) { return std::string(trim(environment_variable(name))); }

fs::path default_cache() {
  const fs::path chosen = trimmed_variable("XDG_CACHE_HOME");
  return (chosen.is_absolute() ? chosen : fs::path(trimmed_variable("HOME")) / ".cache") / "watchword/models";
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) || fs::is_directory(path, ignored);
}

/// The folder under `root` that holds a model's files.
fs::path files_folder(const Model& model, const fs::path& root) {
  return model.repository.empty() ? root : root / model.name;
}

fs::path model_path(const Model& model, const fs::path& root) {
  return model.repository.empty() ? root / model.files.front().name : root / model.name;
}

Download plan_download(const Model& model, const ModelFile& file) {
  Download request{.url = model.address + "/" + file.name, .sha256 = file.sha256, .max_bytes = file.max_bytes};
  // The curl program reads these variables; the library does not.
  request.authorities = trimmed_variable("CURL_CA_BUNDLE");
  if (request.authorities.empty()) request.authorities = trimmed_variable("SSL_CERT_FILE");
  if (model.repository.empty()) return request;

  std::string endpoint = trimmed_variable("HF_ENDPOINT");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  if (endpoint.empty()) endpoint = "https://huggingface.co";
  if (!endpoint.contains("://")) endpoint.insert(0, "https://");
  request.url = formatted("{}/{}/resolve/{}/{}", endpoint, model.repository, model.revision, file.name);
  request.token = trimmed_variable("HF_TOKEN");
  // The hub does not tell a stranger whether a repository exists.
  request.refusal_hint = request.token.empty()
                             ? "; check the model's name, and set HF_TOKEN if it is private or gated"
                             : "; check the model's name, that HF_TOKEN is valid, and that its account has access";

  // A mirror may fetch a whole file before it sends the first byte.
  const std::string patience = trimmed_variable("HF_HUB_DOWNLOAD_TIMEOUT");
  int seconds = 0;
  std::from_chars(patience.data(), patience.data() + patience.size(), seconds);
  if (seconds > 0) request.stall_limit = std::chrono::seconds(seconds);
  return request;
}

/// Keeps a repository's name, which a user may choose, inside the cache and out of the rest of an address.
bool is_safe_model_path(std::string_view name) {
  return !name.empty() && !name.contains("..") && !name.starts_with('/') && std::ranges::all_of(name, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || std::string_view("-_./").contains(letter);
  });
}

std::unexpected<Error> unknown_model(const std::string& name, const fs::path& folder) {
  const std::vector<std::string> names = model_names(Task::detector);
  std::string listed;
  for (const std::string& known : names) listed += known + ", ";
  const auto nearest = nearest_word(name, names);
  return fail(Fault::not_found, "there is no model \"{}\"{}; {}use {}or the path of a model file", name,
              folder.empty() ? "" : " in " + folder.string(),
              nearest ? formatted("did you mean {}? Otherwise ", *nearest) : "", listed);
}

}  // namespace

bool is_plain_model_name(std::string_view name) {
  return !name.empty() && name.size() <= 255 && !name.starts_with('.') && std::ranges::none_of(name, [](char letter) {
    return letter == '/' || letter == '\\' || std::iscntrl(static_cast<unsigned char>(letter)) != 0;
  });
}

ModelStore::ModelStore(fs::path folder, fs::path cache)
    : folder_(std::move(folder)), cache_(cache.empty() ? default_cache() : std::move(cache)) {}

Result<fs::path> ModelStore::fetch(const std::string& name, const ProgressCallback& progress,
                                   std::stop_token stop) const {
  if (!is_plain_model_name(name)) {
    if (is_present(name)) return name;
    return fail(Fault::not_found, "there is no model file at \"{}\"; check the path", name);
  }
  if (const Model* const known = find_model(name)) {
    if (known->task == Task::detector) return fetch(*known, progress, stop);
    return fail(Fault::invalid, "{} is a {} model, not a detector; \"watchword models list\" shows both kinds", name,
                task_name(known->task));
  }
  if (!folder_.empty()) {
    for (const fs::path& path : {folder_ / name, folder_ / (name + ".onnx")}) {
      if (is_present(path)) return path;
    }
  }
  // A plain name may come from the network, so in the working folder it reaches models only.
  if (to_lower(name).ends_with(".onnx") && is_present(name)) return name;
  return unknown_model(name, folder_);
}

Result<fs::path> ModelStore::fetch(const Model& model, const ProgressCallback& progress, std::stop_token stop) const {
  if (!is_safe_model_path(model.name) || (model.address.empty() && !is_safe_model_path(model.repository))) {
    return fail(Fault::invalid, "\"{}\" is not a model's name; a Hugging Face one looks like owner/name", model.name);
  }
  if (fs::path found = find(model); !found.empty()) return found;

  for (const ModelFile& file : model.files) {
    Download request = plan_download(model, file);
    if (progress)
      request.progress = [&](auto bytes, auto total) {
        progress({(files_folder(model, {}) / file.name).string(), bytes, total});
      };
    if (const auto done = download(request, files_folder(model, cache_) / file.name, stop); !done) {
      if (done.error().fault == Fault::cancelled) return std::unexpected(done.error());
      return fail(done.error().fault, "model {} could not be downloaded: {}. Get {} and put it in {}", model.name,
                  hide_passwords(done.error().message), hide_url_password(request.url),
                  files_folder(model, folder_.empty() ? cache_ : folder_).string());
    }
  }
  return model_path(model, cache_);
}

fs::path ModelStore::find(const Model& model) const {
  for (const fs::path& root : {folder_, cache_}) {
    const auto is_here = [&](const ModelFile& file) { return is_present(files_folder(model, root) / file.name); };
    if (!root.empty() && std::ranges::all_of(model.files, is_here)) return model_path(model, root);
  }
  return {};
}

}  // namespace watchword::infer
