#include "access/account_list.hpp"

#include <algorithm>

#include "access/names.hpp"
#include "access/secrets.hpp"
#include "base/text.hpp"

namespace watchword::access {
namespace {

Result<> check_label(const std::string& label) {
  constexpr std::size_t longest = 200;
  if (is_one_line(label) && count_characters(label) <= longest) return {};
  return std::unexpected(
      Error{Fault::invalid, formatted("a label must be one line of {} characters at most", longest), "label"});
}

}  // namespace

std::string User::add_session(UtcTime now) {
  std::erase_if(sessions, [&](const Session& session) { return session.expires <= now; });
  if (sessions.size() >= most_sessions) sessions.erase(sessions.begin());
  std::string secret = random_text(32);
  sessions.push_back({sha256(secret), now + Session::lifetime});
  return secret;
}

Result<std::string> User::add_token(Token token, UtcTime now) {
  if (const Result<> labelled = check_label(token.label); !labelled) return std::unexpected(labelled.error());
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
  links.clear();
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

Result<std::string> AccountList::add_link(Link& link, const std::string& maker, UtcTime now) {
  if (const Result<> labelled = check_label(link.label); !labelled) return std::unexpected(labelled.error());
  if (all_links().size() >= most_links)
    return fail(Fault::conflict, "there may be {} links at most; revoke some", most_links);
  std::string secret = random_text(24);
  link.id = random_text(6);
  link.hash = sha256(secret);
  link.created = now;
  if (!maker.empty()) {
    return edit(maker).transform([&](User* user) {
      user->links.push_back(link);
      return secret;
    });
  }
  links.push_back(link);
  return secret;
}

std::vector<Link> AccountList::all_links() const {
  std::vector<Link> all = links;
  for (const User& user : users) all.insert(all.end(), user.links.begin(), user.links.end());
  return all;
}

void AccountList::remove_links(const std::function<bool(const Link&)>& is_over) {
  std::erase_if(links, is_over);
  for (User& user : users) std::erase_if(user.links, is_over);
}

void AccountList::remove_lapsed_links() {
  for (User& user : users)
    std::erase_if(user.links, [&](const Link& link) { return !user.rights.covers({Role::admin, link.cameras}); });
}

void AccountList::remove_camera(const std::string& id) {
  const auto narrow = [&](std::vector<Link>& some) {
    for (Link& link : some) {
      if (link.cameras) link.cameras->erase(id);
    }
  };
  narrow(links);
  for (User& user : users) {
    narrow(user.links);
    if (user.rights.cameras) user.rights.cameras->erase(id);
  }
  remove_links([](const Link& link) { return link.cameras && link.cameras->empty(); });
}

CameraSet AccountList::named_cameras() const {
  CameraSet named;
  for (const User& user : users) named.merge(user.rights.cameras.value_or(CameraSet()));
  for (const Link& link : all_links()) named.merge(link.cameras.value_or(CameraSet()));
  return named;
}

bool AccountList::has_owner() const { return std::ranges::any_of(users, &Rights::is_owner, &User::rights); }

}  // namespace watchword::access
