#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

namespace watchword::config {

/// The database's setting that holds Changes::text().
inline constexpr const char* saved_changes_key = "changes";

/// What the file or the command line says of one camera, of the detector, or of the alerts.
struct Declared {
  Declared() = default;

  /// `written` is the same before the environment was read and paths were resolved.
  Declared(std::string name, nlohmann::json checked, const nlohmann::json& written);

  /// Empty for a key that is not there.
  std::string fingerprint(const std::string& key) const;
  std::string whole_fingerprint() const;

  /// Covers all that decides which password goes to which host.
  std::string login_fingerprint() const;

  /// Of the `url` without its login. Empty when there is none.
  std::string address_fingerprint() const;

  std::string id;
  nlohmann::json settings = nlohmann::json::object();
  std::map<std::string, std::string> fingerprints;
  std::string public_fingerprint;  ///< Of all but the passwords.
  bool from_command_line = false;
};

/// A change to one key. It holds while the file says what it said then.
struct Override {
  std::string file;  ///< The key's fingerprint.
  /// A merge patch on the file's value, so that parts left alone, which may be secrets, are not copied.
  nlohmann::json patch;
};

using Overrides = std::map<std::string, Override>;

struct CameraChanges {
  /// True for a camera that the API made.
  bool stands_alone() const;

  /// True if these were made for a camera with the same source, whatever its id.
  bool is_for(const Declared& declared) const;

  /// True if it was removed over the API, and the file has not changed since.
  bool stays_removed(const Declared& declared);

  std::string id;
  std::string removed;  ///< The whole fingerprint of the camera that was removed, or empty.
  Overrides keys;
  std::string login;            ///< The login fingerprint when the camera was last seen.
  std::set<std::string> hosts;  ///< Where the password went when the change was made.
  std::string address;          ///< The address fingerprint when the camera was last seen, or empty.
  bool keeps_id = false;        ///< It ties a source on the command line to its id, even with no keys.
};

/// All that was changed over the API. The members' names are the stored format.
struct Changes {
  /// Throws a Refusal.
  static Changes parse(std::string_view text);
  std::string text() const;

  Overrides detector;
  std::vector<CameraChanges> cameras;
  Overrides alerts;  ///< Left out when it is empty.
};

/// The overrides that turn what is declared into `wanted`.
Overrides overrides_between(const Declared& declared, const nlohmann::json& wanted);

/// Throws a Refusal.
nlohmann::json with_overrides(const Declared& declared, const Overrides& overrides);

/// Removes the overrides of keys that the file has changed since, and names them.
std::vector<std::string> drop_outdated(Overrides& overrides, const Declared& declared);

/// The same for a camera. Its address and password go back to the file's together if an edit would otherwise send a
/// password to a host that it was not meant for.
std::vector<std::string> drop_outdated(CameraChanges& changes, const Declared& declared);

}  // namespace watchword::config
