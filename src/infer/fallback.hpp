#pragma once

#include <set>
#include <string>

#include "base/error.hpp"

namespace watchword::infer {

/// Judges a model for a GPU by the types of the operators that the runtime has left to the CPU.
Result<> check_fallback(const std::set<std::string>& operators);

}  // namespace watchword::infer
