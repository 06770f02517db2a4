#pragma once

#include "store/database.hpp"

namespace watchword::store {

/// A link to a range of one camera's footage, which is not pruned while the link has a row.
struct Share {
  std::string id;
  std::string hash;  ///< Of its secret.
  std::string camera;
  TimeRange range;
  UtcTime created;
  UtcTime expires;
  std::string note;
  std::string maker;    ///< A user's name. Empty if no account made it.
  std::string account;  ///< Tells that user from later ones of the same name.
};

/// Safe on many threads; every call may block. It does not judge whether a link has expired.
class Shares {
 public:
  static constexpr std::int64_t most = 1000;

  explicit Shares(const Database& database) : database_(database) {}

  Result<> add(const Share& share) const;

  /// Newest first.
  Result<std::vector<Share>> all() const;
  Result<Share> find(const std::string& hash) const;

  Result<> remove(const std::string& id) const;
  Result<> remove_all(const std::string& camera) const;

 private:
  const Database& database_;
};

}  // namespace watchword::store
