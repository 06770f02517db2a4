#include "speech/engines/whisper/checkpoint.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "speech/engines/whisper/features.hpp"

namespace watchword::whisper {
namespace {

using Json = nlohmann::json;
using Path = std::filesystem::path;

constexpr int least_multilingual_vocabulary = 51'865;
constexpr std::size_t max_alignment_heads = 32;

/// Thrown within this file only.
struct Refusal {
  Error error;
};

template <class... Args>
[[noreturn]] void refuse(std::format_string<Args...> format, Args&&... args) {
  throw Refusal{fail(Fault::invalid, format, std::forward<Args>(args)...).error()};
}

bool has_file(const Path& file) {
  std::error_code ignored;
  return std::filesystem::exists(file, ignored);
}

Json read_json(const Path& file) {
  const auto mapped = infer::MappedFile::open(file);
  if (!mapped) throw Refusal{mapped.error()};
  if (mapped->bytes().size() > max_json_bytes) refuse("{} is larger than {} bytes", file.string(), max_json_bytes);
  // Neither parsing nor destroying recurses, and nothing here copies or prints a value, so any depth is safe.
  Json json = Json::parse(mapped->bytes(), nullptr, false);
  if (!json.is_object()) refuse("{} is damaged: it is not a JSON object; get it again", file.string());
  return json;
}

/// Null counts as absent, as it does for the library that writes these files.
const Json* setting(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

Dimensions to_dimensions(const Json& config, const Path& folder) {
  if (const std::string type = config.value("model_type", ""); type != "whisper") {
    refuse("{} is not a Whisper in Hugging Face's format: its config.json gives the model_type \"{}\"", folder.string(),
           type.substr(0, 40));
  }
  const auto size = [&](const char* key, int least, int most) {
    const Json* const value = setting(config, key);
    if (value == nullptr || !value->is_number_integer() || *value < least || *value > most) {
      refuse("{}: {} must be a whole number from {} to {}", (folder / "config.json").string(), key, least, most);
    }
    return value->get<int>();
  };
  size("max_source_positions", window_positions, window_positions);
  const Dimensions sizes{.mel_bins = size("num_mel_bins", 80, 128),
                         .width = size("d_model", 8, 2048),
                         .encoder = {size("encoder_layers", 1, 64), size("encoder_attention_heads", 1, 64),
                                     size("encoder_ffn_dim", 1, 8192)},
                         .decoder = {size("decoder_layers", 1, 64), size("decoder_attention_heads", 1, 64),
                                     size("decoder_ffn_dim", 1, 8192)},
                         .vocabulary = size("vocab_size", 256, 200'000),
                         .max_tokens = size("max_target_positions", 16, 2048)};
  if (sizes.width % sizes.encoder.heads != 0 || sizes.width % (8 * sizes.decoder.heads) != 0) {
    refuse("{}: d_model must give each attention head a multiple of 8", (folder / "config.json").string());
  }
  if (config.value("activation_function", "gelu") != "gelu") {
    refuse("{}: activation_function must be gelu", (folder / "config.json").string());
  }
  return sizes;
}

/// Every token's spelling in the files, by its number.
std::vector<std::string> read_spellings(const Path& folder, int vocabulary) {
  std::vector<std::string> spellings(vocabulary);
  const auto add = [&](const std::string& spelling, const Json& number) {
    if (const auto token = number.get<std::uint64_t>(); token < spellings.size()) spellings[token] = spelling;
  };
  const auto add_all = [&](const Json& table) {
    for (const auto& [spelling, number] : table.get_ref<const Json::object_t&>()) add(spelling, number);
  };
  if (has_file(folder / "tokenizer.json")) {
    const Json tokenizer = read_json(folder / "tokenizer.json");
    add_all(tokenizer.at("model").at("vocab"));
    for (const Json& added : tokenizer.at("added_tokens")) add(added.at("content"), added.at("id"));
  } else if (has_file(folder / "vocab.json")) {
    add_all(read_json(folder / "vocab.json"));
    if (has_file(folder / "added_tokens.json")) add_all(read_json(folder / "added_tokens.json"));
  } else {
    refuse("{} has no tokenizer.json or vocab.json; copy tokenizer.json from the model that it was tuned from",
           folder.string());
  }
  return spellings;
}

Controls find_controls(const std::vector<std::string>& spellings, bool multilingual, const Path& folder) {
  const auto token = [&](std::string_view name, std::string_view older_name = {}) {
    auto found = std::ranges::find(spellings, name);
    if (found == spellings.end() && !older_name.empty()) found = std::ranges::find(spellings, older_name);
    if (found == spellings.end()) {
      refuse("the tokenizer in {} has no {}; it needs a Whisper's tokenizer.json or added_tokens.json", folder.string(),
             name);
    }
    return static_cast<int>(found - spellings.begin());
  };
  Controls controls{.end = token("<|endoftext|>"),
                    .start = token("<|startoftranscript|>"),
                    .previous = token("<|startofprev|>"),
                    .no_speech = token("<|nospeech|>", "<|nocaptions|>"),
                    .no_timestamps = token("<|notimestamps|>")};
  if (!multilingual) return controls;
  controls.translate = token("<|translate|>");
  controls.transcribe = token("<|transcribe|>");
  for (int language = controls.start + 1; language < controls.translate; ++language) {
    const std::string& name = spellings[language];
    if (name.size() > 4) controls.languages.push_back({name.substr(2, name.size() - 4), language});
  }
  return controls;
}

std::vector<int> text_tokens(const Json* list, int end) {
  std::vector<int> tokens = list == nullptr ? std::vector<int>() : list->get<std::vector<int>>();
  std::erase_if(tokens, [&](int token) { return token < 0 || token > end; });
  return tokens;
}

std::vector<Head> find_alignment_heads(const Json* list, const Dimensions::Stack& decoder) {
  std::vector<Head> heads;
  if (list != nullptr) {
    for (const Json& head : *list) heads.push_back({head.at(0).get<int>(), head.at(1).get<int>()});
  }
  // A distilled model may still list the heads of its larger parent.
  const auto exists = [&](Head head) {
    return head.layer >= 0 && head.layer < decoder.layers && head.index >= 0 && head.index < decoder.heads;
  };
  if (heads.empty() || !std::ranges::all_of(heads, exists)) {
    heads.clear();
    for (int layer = decoder.layers / 2; layer < decoder.layers; ++layer) {
      for (int index = 0; index < decoder.heads; ++index) heads.push_back({layer, index});
    }
  }
  std::ranges::sort(heads);
  std::vector<Head> spread(std::min(heads.size(), max_alignment_heads));
  for (std::size_t at = 0; at < spread.size(); ++at) spread[at] = heads[at * heads.size() / spread.size()];
  return spread;
}

template <class Read>
Result<std::invoke_result_t<Read>> guarded(const Path& folder, Read read) try {
  return read();
} catch (const Refusal& refusal) {
  return std::unexpected(refusal.error);
} catch (const Json::exception& error) {
  return fail(Fault::invalid, "a JSON file in {} is not as Whisper's are: {}", folder.string(), error.what());
}

}  // namespace

Result<Dimensions> read_dimensions(const Path& folder) {
  return guarded(folder, [&] { return to_dimensions(read_json(folder / "config.json"), folder); });
}

Result<Checkpoint> read_checkpoint(const Path& folder) {
  return guarded(folder, [&] {
    const Json config = read_json(folder / "config.json");
    const Dimensions sizes = to_dimensions(config, folder);
    auto weights = infer::Safetensors::open_folder(folder);
    if (!weights) throw Refusal{weights.error()};

    const Path generation_file = folder / "generation_config.json";
    const Json generation = has_file(generation_file) ? read_json(generation_file) : Json::object();
    const auto either = [&](const char* key) {
      const Json* const value = setting(generation, key);
      return value != nullptr ? value : setting(config, key);
    };
    const Json* const multilingual = either("is_multilingual");

    const std::vector<std::string> spellings = read_spellings(folder, sizes.vocabulary);
    Controls controls = find_controls(
        spellings,
        multilingual != nullptr ? multilingual->get<bool>() : sizes.vocabulary >= least_multilingual_vocabulary,
        folder);
    controls.suppressed = text_tokens(either("suppress_tokens"), controls.end);
    controls.suppressed_first = text_tokens(either("begin_suppress_tokens"), controls.end);

    Tokenizer tokenizer{std::span(spellings).first(controls.end)};
    std::string prefix = weights->contains("encoder.conv1.weight") ? "" : "model.";
    return Checkpoint{sizes,
                      std::move(controls),
                      std::move(tokenizer),
                      find_alignment_heads(either("alignment_heads"), sizes.decoder),
                      std::move(*weights),
                      std::move(prefix),
                      config.value("tie_word_embeddings", true) ? "" : "proj_out.weight"};
  });
}

}  // namespace watchword::whisper
