// How the account list is stored. Released stores hold this form, so it may only grow.
#include <nlohmann/json.hpp>

#include "access/account_list.hpp"

namespace watchword::access {
namespace {

using nlohmann::json;

constexpr int list_version = 1;

template <class Enum>
Enum named(const auto& names, const json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw std::out_of_range("an unknown name");
  return static_cast<Enum>(found - names.begin());
}

void write_links(json& holder, const std::vector<Link>& links) {
  for (const Link& link : links) {
    holder["links"].push_back({{"kind", Link::kind_names.at(std::to_underlying(link.kind))},
                               {"id", link.id},
                               {"hash", link.hash},
                               {"label", link.label},
                               {"cameras", link.cameras ? json(*link.cameras) : json()},
                               {"created", to_epoch_ms(link.created)}});
  }
}

std::vector<Link> read_links(const json& holder) {
  std::vector<Link> links;
  for (const json& link : holder.value("links", json::array())) {
    const json& cameras = link.at("cameras");
    links.push_back({named<Link::Kind>(Link::kind_names, link.at("kind")), link.at("id"), link.at("hash"),
                     link.at("label"), cameras.is_null() ? std::nullopt : std::optional(cameras.get<CameraSet>()),
                     from_epoch_ms(link.at("created"))});
  }
  return links;
}

json write_user(const User& user) {
  json stored{{"name", user.name},
              {"role", role_names.at(std::to_underlying(user.rights.role))},
              {"cameras", user.rights.cameras ? json(*user.rights.cameras) : json()},
              {"password", user.password_hash},
              {"id", user.id},
              {"sessions", json::array()},
              {"tokens", json::array()}};
  for (const Session& session : user.sessions) {
    stored["sessions"].push_back({{"hash", session.hash}, {"expires", to_epoch_ms(session.expires)}});
  }
  for (const Token& token : user.tokens) {
    stored["tokens"].push_back({{"id", token.id},
                                {"hash", token.hash},
                                {"label", token.label},
                                {"max_priority", sched::priority_names.at(std::to_underlying(token.max_priority))},
                                {"requests_per_minute", token.requests_per_minute},
                                {"minutes_per_month", token.minutes_per_month},
                                {"created", to_epoch_ms(token.created)}});
  }
  write_links(stored, user.links);
  return stored;
}

User read_user(const json& stored) {
  User user{stored.at("name"), {named<Role>(role_names, stored.at("role"))}, stored.at("password")};
  user.id = stored.value("id", "");
  user.links = read_links(stored);
  if (!stored.at("cameras").is_null()) user.rights.cameras = stored.at("cameras").get<CameraSet>();
  for (const json& session : stored.at("sessions")) {
    user.sessions.push_back({session.at("hash"), from_epoch_ms(session.at("expires"))});
  }
  for (const json& token : stored.at("tokens")) {
    user.tokens.push_back({token.at("id"), token.at("hash"), token.at("label"),
                           named<sched::Priority>(sched::priority_names, token.at("max_priority")),
                           token.at("requests_per_minute"), from_epoch_ms(token.at("created")),
                           token.value("minutes_per_month", 0)});
  }
  return user;
}

}  // namespace

Result<AccountList> AccountList::parse(const std::string& text) try {
  if (text.empty()) return AccountList();
  const json stored = json::parse(text);
  if (stored.at("version") != list_version) {
    return fail(Fault::internal, "the accounts were stored by a newer Watchword; upgrade this one");
  }
  AccountList list{stored.at("cookie")};
  std::ranges::transform(stored.at("users"), std::back_inserter(list.users), read_user);
  list.links = read_links(stored);
  return list;
} catch (const std::exception&) {
  return fail(Fault::internal, "the stored accounts are damaged; restore the database from a backup");
}

std::string AccountList::text() const {
  json stored{{"version", list_version}, {"cookie", cookie_name}, {"users", json::array()}};
  std::ranges::transform(users, std::back_inserter(stored["users"]), write_user);
  write_links(stored, links);
  return stored.dump();
}

}  // namespace watchword::access
