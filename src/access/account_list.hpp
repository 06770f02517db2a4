#pragma once

#include <functional>
#include <vector>

#include "access/link.hpp"
#include "base/error.hpp"
#include "base/time.hpp"

namespace watchword::access {

struct Session {
  static constexpr std::chrono::days lifetime{30};

  std::string hash;
  UtcTime expires;
};

struct Token {
  static constexpr int most_requests_per_minute = 1'000'000;
  static constexpr int most_minutes_per_month = 100'000'000;

  std::string id;
  std::string hash;
  std::string label;
  sched::Priority max_priority = sched::Priority::normal;
  int requests_per_minute = 0;  ///< Zero for no limit.
  UtcTime created;
  int minutes_per_month = 0;  ///< Of sound to transcribe. Zero for no limit.
};

struct User {
  static constexpr std::size_t most_sessions = 32;
  static constexpr std::size_t most_tokens = 100;

  std::string name;
  Rights rights;
  std::string password_hash;
  std::vector<Session> sessions;  ///< Oldest first.
  std::vector<Token> tokens;
  std::string id;  ///< Tells it from earlier accounts of its name. The oldest stores have none.
  std::vector<Link> links;

  /// Gives the cookie's value. The oldest session makes way if there are too many.
  std::string add_session(UtcTime now);

  /// Fills in the token's id, hash and time, and gives its secret.
  Result<std::string> add_token(Token token, UtcTime now);

  /// Ends every session but the one with the hash `spared`.
  void set_password(std::string hash, const std::string& spared = {});

  /// For an admin who takes the account back from whoever had its password: that also ends its tokens and links.
  void reset_password(std::string hash, const std::string& spared = {});
};

/// Every account. It holds hashes only, so a copy of it lets nobody in.
struct AccountList {
  static constexpr std::size_t most_users = 1000;
  static constexpr std::size_t most_links = 1000;

  /// Servers on one host share a browser's cookies, so each account list has a name of its own for them.
  std::string cookie_name;
  std::vector<User> users;
  std::vector<Link> links;  ///< Those that no account has made.

  /// An empty text gives an empty account list.
  static Result<AccountList> parse(const std::string& text);
  std::string text() const;

  /// Null if there is none.
  const User* find(std::string_view name) const;
  Result<User*> edit(std::string_view name);

  Result<> add(User user);
  Result<> remove(std::string_view name);
  Result<> remove_token(std::string_view id);

  /// Fills in the link's id, hash and time, and gives its secret. `maker` is an account's name, or empty.
  Result<std::string> add_link(Link& link, const std::string& maker, UtcTime now);
  std::vector<Link> all_links() const;
  void remove_links(const std::function<bool(const Link&)>& is_over);

  /// Those whose makers could no longer make them.
  void remove_lapsed_links();

  /// From every account and link that is limited to it.
  void remove_camera(const std::string& id);
  CameraSet named_cameras() const;

  bool has_owner() const;
};

}  // namespace watchword::access
