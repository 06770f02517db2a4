// Freeing a model's axes a second time must change nothing more.
#include "harness.hpp"
#include "infer/free_axes.hpp"

namespace watchword::fuzz {

void try_input(std::string_view input) {
  const infer::FreeAxes axes{{"images", {2, 3}}, {"output", {1}}};
  const auto freed = infer::with_free_axes(input, axes);
  if (freed) require(infer::with_free_axes(*freed, axes).value_or("") == *freed);
}

}  // namespace watchword::fuzz
