#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "config/config.hpp"

namespace watchword::config {

struct Alerts;

/// The file's settings, the command line's sources, and the changes made over the API on top of them.
/// Immutable and cheap to copy: a change gives a new, valid configuration or an error.
class Configuration {
 public:
  /// The defaults, with no camera.
  Configuration();

  static Result<Configuration> read(const std::filesystem::path& file);

  /// Adds a camera for each URL or file, named after it.
  Result<Configuration> with_sources(const std::vector<std::string>& sources) const;

  /// Lays what saved_changes() once gave over the file. A change that no longer fits becomes a warning.
  /// A start passes what file_outline() gave at the last run, and fails for a file that seems cut off.
  Result<Configuration> with_saved_changes(std::string_view saved, std::optional<std::string_view> outline = {}) const;

  /// `declared` is the file and the sources, read again. The API's changes are laid over it. Of the server's own
  /// settings only `storage` and `pools` are taken up, and a warning names each other key that has changed. It fails
  /// for a file that seems cut off.
  Result<Configuration> reloaded(const Configuration& declared) const;

  /// These take what a client sent. `patch` is a JSON merge patch (RFC 7396).
  Result<Configuration> put_camera(const std::string& id, const nlohmann::json& camera) const;
  Result<Configuration> patch_camera(const std::string& id, const nlohmann::json& patch) const;
  Result<Configuration> remove_camera(const std::string& id) const;
  Result<Configuration> patch_detector(const nlohmann::json& patch) const;
  Result<Configuration> patch_alerts(const nlohmann::json& patch) const;

  const Server& server() const;
  const std::vector<Camera>& cameras() const;
  const Camera* find_camera(std::string_view id) const;
  const Alerts& alerts() const;

  /// What a camera with no settings of its own gets.
  const Analysis& default_analysis() const;

  /// In the file's shape, without passwords.
  Result<nlohmann::json> describe_camera(const std::string& id) const;
  nlohmann::json describe_detector() const;
  nlohmann::json describe_alerts() const;

  /// The API's changes, as text to store. It may hold passwords.
  std::string saved_changes() const;

  /// The file's keys, as text to store. Empty when there is no file.
  std::string file_outline() const;

  struct LockedSecret {
    std::string camera;  ///< Empty for a webhook or the broker.
    std::string owner;   ///< For a message.
  };

  /// Those whose saved secrets are still encrypted.
  std::vector<LockedSecret> locked_secrets() const;

  /// Equal for two nodes whose files and command lines name the same cameras, with the same settings but for passwords.
  std::string declared_fingerprint() const;

  const std::vector<std::string>& warnings() const;

 private:
  struct State;
  explicit Configuration(std::shared_ptr<const State> state);
  std::shared_ptr<const State> state_;
};

/// Reads HOST:PORT.
Result<Address> parse_address(std::string_view text);

}  // namespace watchword::config
