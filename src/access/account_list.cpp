#include "access/account_list.hpp"

#include <algorithm>

#include "access/names.hpp"
#include "access/secrets.hpp"
#include "base/text.hpp"

namespace watchword::access {

std::string User::add_session(UtcTime now) {
  std::erase_if(sessions, [&](const Session& session) { return session.expires <= now; });
  if (sessions.size() >= most_sessions) sessions.erase(sessions.begin());
  std::string secret = random_text(32);
  sessions.push_back({sha256(secret), now + Session::lifetime});
  return secret;
}

Result<std::string> User::add_token(Token token, UtcTime now) {
  constexpr std::size_t longest_label = 200;
  if (!is_one_line(token.label) || count_characters(token.label) > longest_label) {
    return std::unexpected(
        Error{Fault::invalid, formatted("a label must be one line of {} characters at most", longest_label), "label"});
  }
  if (tokens.size() >= most_tokens) {
    return fail(Fault::conflict, "an account may have {} tokens at most; revoke some", most_tokens);
  }
  std::string secret = "ww_" + random_text(32);
  token.id = random_text(6);
  token.hash = sha256(secret);
  token.created = now;
  tokens.push_back(std::move(token));
  return secret;
}

void User::set_password(std::string hash, const std::string& spared) {
  password_hash = std::move(hash);
  std::erase_if(sessions, [&](const Session& session) { return session.hash != spared; });
}

void User::reset_password(std::string hash, const std::string& spared) {
  set_password(std::move(hash), spared);
  tokens.clear();
}

const User* AccountList::find(std::string_view name) const {
  const auto found = std::ranges::find(users, name_key(name), [](const User& user) { return name_key(user.name); });
  return found == users.end() ? nullptr : &*found;
}

Result<User*> AccountList::edit(std::string_view name) {
  const User* found = find(name);
  if (found == nullptr) return fail(Fault::not_found, "there is no account \"{}\"", name.substr(0, 256));
  return &users[found - users.data()];
}

Result<> AccountList::add(User user) {
  return checked_name(user.name).and_then([&](std::string name) -> Result<> {
    if (const User* namesake = find(name)) {
      return std::unexpected(
          Error{Fault::conflict, formatted("there is an account \"{}\" already", namesake->name), "name"});
    }
    if (users.size() >= most_users) return fail(Fault::conflict, "there may be {} accounts at most", most_users);
    if (cookie_name.empty()) cookie_name = "watchword-" + random_text(4);
    user.name = std::move(name);
    user.id = random_text(8);
    users.push_back(std::move(user));
    return {};
  });
}

Result<> AccountList::remove(std::string_view name) {
  return edit(name).transform([&](const User* user) { users.erase(users.begin() + (user - users.data())); });
}

Result<> AccountList::remove_token(std::string_view id) {
  for (User& user : users) {
    if (std::erase_if(user.tokens, [&](const Token& token) { return token.id == id; }) > 0) return {};
  }
  return fail(Fault::not_found, "there is no such token");
}

bool AccountList::has_owner() const { return std::ranges::any_of(users, &Rights::is_owner, &User::rights); }

}  // namespace watchword::access
