// The input is a header. Its length and some data are put around it, unless it is of odd size.
#include "infer/safetensors.hpp"

#include "harness.hpp"

namespace watchword::fuzz {

void try_input(std::string_view input) {
  const std::uint64_t length = input.size();
  const std::string whole =
      std::string(reinterpret_cast<const char*>(&length), sizeof length).append(input).append(64, '\x3c');
  const std::string file = as_file(input.size() % 2 == 0 ? whole : input);
  std::ignore = infer::Safetensors::shards(file);
  const auto weights = infer::Safetensors::open(file);
  if (!weights) return;
  for (const auto& [shape, count] : {std::pair(infer::Shape{2, 2}, 4U), {{3}, 3}, {{}, 1}, {{0}, 0}}) {
    const auto values = weights->read("a", shape);
    require(!values || values->size() == count);
  }
}

}  // namespace watchword::fuzz
