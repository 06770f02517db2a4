#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <vector>

/// What an API client may not do, though the file may: reach local files, or learn a password.
/// Cameras and detectors are documents in the validator's spelling. The checks throw a Refusal.
namespace watchword::config {

/// A reply has these beside a camera's settings.
inline constexpr std::array status_keys{"sound_only", "id",    "state",    "node",
                                        "error",      "video", "recorder", "transcriber"};

/// The keys that hold a camera's addresses.
const std::vector<std::string>& url_keys();

inline constexpr std::string_view retype_hidden_password =
    "has *** in place of a password that is not stored for this address; type the password itself there";
inline constexpr std::string_view retype_stored_password =
    "the stored password is only sent to the address that it was saved for; type the password again for the new "
    "address";

/// The hosts, with their ports, that are sent this camera's password.
std::set<std::string> hosts_of(const nlohmann::json& camera);

/// Puts back what "***" stands for in a URL, from the camera `known`, whose `key` is tried first.
/// Empty when no URL of the same host has it.
std::string restore_url(const std::string& url, const std::string& key, const nlohmann::json& known);

/// Restores the hidden passwords in `camera`'s URLs, and refuses a new source that is not a network URL.
void admit_urls(nlohmann::json& camera, const nlohmann::json& before);

/// Gives `camera`, sent with no password, the one it had, but never for a new host. A replacement that keeps none
/// of the hosts is another camera, and starts with no password.
void carry_password(nlohmann::json& camera, const nlohmann::json& before, bool replacement);

/// Refuses a new model that is not a plain name. `path` is the detector's key path.
void admit_models(const nlohmann::json& detector, const nlohmann::json& before, const std::string& path);

}  // namespace watchword::config
