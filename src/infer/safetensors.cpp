#include "infer/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "infer/model_store.hpp"

namespace watchword::infer {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t max_header_bytes = 16'000'000;
constexpr int max_header_depth = 4;
constexpr std::size_t max_shards = 256;

constexpr auto is_shallow = [](int depth, auto&&...) { return depth <= max_header_depth; };

/// The value of each pattern of bits. A conversion is a call for each weight, where the processor may lack F16C.
const std::vector<float>& float16_values() {
  static const std::vector<float> table = [] {
    std::vector<float> values(1 << 16);
    for (std::size_t bits = 0; bits < values.size(); ++bits) {
      values[bits] = static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
    }
    return values;
  }();
  return table;
}

/// The bytes may not be aligned.
template <class T>
std::vector<T> copy_elements(std::string_view bytes) {
  std::vector<T> elements(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(elements.data()));
  return elements;
}

std::vector<float> to_floats(std::string_view bytes, std::string_view type) {
  if (type == "F32") return copy_elements<float>(bytes);
  std::vector<float> values(bytes.size() / 2);
  const auto bits_at = [&](std::size_t at) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, bytes.data() + 2 * at, sizeof bits);
    return std::uint32_t{bits};
  };
  if (type == "F16") {
    const float* const table = float16_values().data();
    for (std::size_t at = 0; at < values.size(); ++at) values[at] = table[bits_at(at)];
  } else {
    for (std::size_t at = 0; at < values.size(); ++at) values[at] = std::bit_cast<float>(bits_at(at) << 16);
  }
  return values;
}

/// Divides, because a product of lengths from a file could overflow.
bool shape_holds(const Shape& shape, std::size_t elements) {
  for (const std::int64_t length : shape) {
    if (length <= 0) return length == 0 && elements == 0;
    if (elements % length != 0) return false;
    elements /= length;
  }
  return elements == 1;
}

std::unexpected<Error> damaged_weights(const std::string& path, std::string_view cause) {
  return fail(Fault::invalid, "{} is damaged or is not a safetensors file: {}; get it again", path, cause);
}

}  // namespace

Result<Safetensors> Safetensors::open(const std::filesystem::path& file) try {
  auto mapped = MappedFile::open(file);
  if (!mapped) return std::unexpected(mapped.error());
  Safetensors weights;
  weights.path_ = file;
  std::error_code ignored;
  weights.stamp_ =
      31 * mapped->bytes().size() + std::filesystem::last_write_time(file, ignored).time_since_epoch().count();

  std::string_view bytes = mapped->bytes();
  std::uint64_t header_bytes = 0;
  if (bytes.size() < sizeof(header_bytes)) return damaged_weights(file, "it has no header");
  std::memcpy(&header_bytes, bytes.data(), sizeof(header_bytes));
  bytes.remove_prefix(sizeof(header_bytes));
  if (header_bytes > std::min(bytes.size(), max_header_bytes)) return damaged_weights(file, "its header is too long");

  const auto header = nlohmann::json::parse(bytes.substr(0, header_bytes), is_shallow);
  const std::string_view data = bytes.substr(header_bytes);
  for (const auto& [name, entry] : header.get_ref<const nlohmann::json::object_t&>()) {
    if (name == "__metadata__") continue;
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::uint64_t, std::uint64_t>>();
    if (begin > end || end > data.size()) return damaged_weights(file, name + " lies outside the file");
    weights.entries_[name] = {entry.at("dtype"), entry.at("shape").get<Shape>(), data.substr(begin, end - begin),
                              *mapped};
  }
  return weights;
} catch (const nlohmann::json::exception&) {
  return damaged_weights(file, "its header is not a table of tensors");
}

Result<Safetensors> Safetensors::open_folder(const std::filesystem::path& folder) {
  const std::filesystem::path whole = folder / "model.safetensors";
  const std::filesystem::path index = folder / "model.safetensors.index.json";
  std::error_code ignored;
  if (std::filesystem::exists(whole, ignored)) return open(whole);
  if (!std::filesystem::exists(index, ignored)) {
    return fail(Fault::not_found, "{} has no model.safetensors; weights in other formats must be converted to it",
                folder.string());
  }
  const auto names = shards(index);
  if (!names) return std::unexpected(names.error());
  Safetensors weights;
  weights.path_ = folder;
  for (const std::string& name : *names) {
    auto shard = open(folder / name);
    if (!shard) return shard;
    weights.entries_.merge(shard->entries_);
    weights.stamp_ = 31 * weights.stamp_ + shard->stamp_;
  }
  return weights;
}

Result<std::vector<std::string>> Safetensors::shards(const std::filesystem::path& index) try {
  const auto mapped = MappedFile::open(index);
  if (!mapped) return std::unexpected(mapped.error());
  const auto table = nlohmann::json::parse(mapped->bytes().substr(0, max_header_bytes), is_shallow);
  std::vector<std::string> names;
  for (const auto& entry : table.at("weight_map")) {
    const auto& name = entry.get_ref<const std::string&>();
    if (!std::ranges::contains(names, name)) names.push_back(name);
    if (!is_plain_model_name(name) || names.size() > max_shards) {
      return fail(Fault::invalid, "{} must name at most {} files, all beside it", index.string(), max_shards);
    }
  }
  return names;
} catch (const nlohmann::json::exception&) {
  return fail(Fault::invalid, "{} is damaged: it is not an index of tensors; get it again", index.string());
}

Result<std::vector<float>> Safetensors::read(const std::string& name, const Shape& shape) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return fail(Fault::invalid, "{} has no tensor {}", path_, name);
  const auto& [type, stored_shape, bytes, file] = found->second;
  if (stored_shape != shape) {
    return fail(Fault::invalid, "{} has {} as {}, not {}", path_, name, shape_text(stored_shape), shape_text(shape));
  }
  if (type != "F32" && type != "F16" && type != "BF16") {
    return fail(Fault::invalid, "{} has {} as {}, not F32, F16 or BF16", path_, name, type);
  }
  const std::size_t element_bytes = type == "F32" ? 4 : 2;
  if (bytes.size() % element_bytes != 0 || !shape_holds(shape, bytes.size() / element_bytes)) {
    return damaged_weights(path_, "the data of " + name + " does not fit its shape");
  }
  std::vector<float> values = to_floats(bytes, type);
  file.release_pages();
  return values;
}

}  // namespace watchword::infer
