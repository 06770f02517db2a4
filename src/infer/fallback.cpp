#include "infer/fallback.hpp"

#include <algorithm>
#include <array>

#include "base/log.hpp"

namespace watchword::infer {

Result<> check_fallback(const std::set<std::string>& operators) {
  if (operators.empty()) return {};
  std::string names;
  for (const std::string& type : operators) names += (names.empty() ? "" : ", ") + type;
  const auto is_named = [&](const char* heavy) { return names.contains(heavy); };
  if (std::ranges::any_of(std::array{"Conv", "MatMul", "Gemm", "Attention"}, is_named)) {
    return fail(Fault::invalid,
                "the GPU cannot run this model's {}; use a float or float16 export of it, or set device: cpu", names);
  }
  // The runtime keeps arithmetic on shapes there by choice.
  log::warning("a model on the GPU leaves these operators to the CPU: {}", names);
  return {};
}

}  // namespace watchword::infer
