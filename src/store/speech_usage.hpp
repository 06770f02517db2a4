#pragma once

#include <map>

#include "store/database.hpp"

namespace watchword::store {

/// Sound that was transcribed, by the id of an API token.
using SpeechUsage = std::map<std::string, std::chrono::milliseconds>;

/// Adds to the month's totals, and gives them all. A month is written as 202610. It may block.
Result<SpeechUsage> add_speech_usage(Database& database, int month, const SpeechUsage& more);

}  // namespace watchword::store
