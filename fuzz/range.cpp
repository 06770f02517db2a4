#include "harness.hpp"
#include "server/http/byte_range.hpp"

namespace watchword::fuzz {

void try_input(std::string_view input) {
  for (const std::uint64_t size : {std::uint64_t{0}, std::uint64_t{1}, std::uint64_t{1000}, ~std::uint64_t{0}}) {
    const auto range = server::parse_byte_range(input, size);
    require(!range || range->count == 0 || (range->first < size && range->count <= size - range->first));
  }
}

}  // namespace watchword::fuzz
