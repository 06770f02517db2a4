// Accounts and their API tokens.
#include <nlohmann/json.hpp>

#include "access/secrets.hpp"
#include "server/routes/accounts/account_fields.hpp"
#include "server/routes/accounts/account_routes.hpp"
#include "server/routes/replies.hpp"

namespace watchword::server {
namespace {

using access::AccountList;
using nlohmann::json;

/// Empty if the body has no password.
Result<std::string> new_password_hash(const json& body) {
  if (!body.contains("password")) return "";
  return require_texts(body, {"password"}).and_then([&] {
    return access::hash_password(body["password"].get<std::string>());
  });
}

class Users {
 public:
  Users(const access::Gate& gate, access::Accounts& accounts) : gate_(gate), accounts_(accounts) {}

  Result<Response> list(const Call& /*call*/) {
    json users = json::array();
    for (const auto snapshot = fresh(); const access::User& user : snapshot->list.users) {
      users.push_back(describe_user(user.name, user.rights));
    }
    return json_reply({{"users", users}});
  }

  Result<Response> add(const Call& call) {
    const auto body = object_body(call.body, {"name", "password", "role", "cameras"});
    if (!body) return std::unexpected(body.error());
    const auto rights =
        require_texts(*body, {"name", "password", "role"}).and_then([&] { return read_rights(*body, {}); });
    const auto hash = rights.and_then([&](const auto&) { return new_password_hash(*body); });
    if (!hash) return std::unexpected(hash.error());
    return change([&](AccountList& list) {
      return list.add({body->at("name"), *rights, *hash}).transform([&] {
        return json_reply(describe_user(list.users.back().name, *rights), 201);
      });
    });
  }

  Result<Response> patch(const Call& call) {
    const auto body = object_body(call.body, {"password", "role", "cameras"});
    const auto hash = body.and_then(new_password_hash);
    if (!hash) return std::unexpected(hash.error());
    return change([&](AccountList& list) {
      return list.edit(call.names.at("name")).and_then([&](access::User* user) {
        return read_rights(*body, user->rights).transform([&](const access::Rights& rights) {
          user->rights = rights;
          if (!hash->empty()) user->reset_password(*hash, call.request().caller.key_hash);
          return json_reply(describe_user(user->name, rights));
        });
      });
    });
  }

  Result<Response> remove(const Call& call) {
    return change(
        [&](AccountList& list) { return list.remove(call.names.at("name")).transform([] { return Response{204}; }); });
  }

  Result<Response> list_tokens(const Call& /*call*/) {
    json tokens = json::array();
    for (const auto snapshot = fresh(); const access::User& user : snapshot->list.users) {
      for (const access::Token& token : user.tokens) tokens.push_back(describe_token(user, token));
    }
    return json_reply({{"tokens", tokens}});
  }

  Result<Response> add_token(const Call& call) {
    const auto body = object_body(call.body, {"user", "label", "max_priority", "requests_per_minute"});
    if (!body) return std::unexpected(body.error());
    const auto token = require_texts(*body, {"user"}).and_then([&] { return read_token(*body); });
    if (!token) return std::unexpected(token.error());
    return change([&](AccountList& list) {
      return list.edit(body->at("user").get<std::string>()).and_then([&](access::User* user) {
        return user->add_token(*token, utc_now()).transform([&](const std::string& secret) {
          json described = describe_token(*user, user->tokens.back());
          described["token"] = secret;
          return json_reply(described, 201);
        });
      });
    });
  }

  Result<Response> remove_token(const Call& call) {
    return change([&](AccountList& list) {
      return list.remove_token(call.names.at("id")).transform([] { return Response{204}; });
    });
  }

 private:
  std::shared_ptr<const access::Accounts::Snapshot> fresh() {
    std::ignore = accounts_.refresh();
    return accounts_.snapshot();
  }

  /// Refuses a change after which nobody could manage the accounts.
  Result<Response> change(const std::function<Result<Response>(AccountList&)>& edit) {
    Response response;
    return accounts_
        .change([&](AccountList& list) {
          const bool needs_owner = list.has_owner() || (list.users.empty() && !gate_.has_token());
          return edit(list).and_then([&](Response made) -> Result<> {
            response = std::move(made);
            if (!needs_owner || list.has_owner()) return {};
            return fail(Fault::conflict, "there must be one admin who is not limited to certain cameras");
          });
        })
        .transform([&] { return response; });
  }

  const access::Gate& gate_;
  access::Accounts& accounts_;
};

}  // namespace

void add_user_routes(Router& router, const Guard& guard, access::Accounts& accounts, sched::Executor& passwords) {
  const auto users = std::make_shared<Users>(guard.gate(), accounts);
  const auto add = [&](const char* method, const char* pattern, Result<Response> (Users::*reply)(const Call&)) {
    router.reply_on(passwords, method, pattern,
                    [users, reply](const Call& call) { return reply_or_error(std::invoke(reply, users, call)); });
  };
  add("GET", "/api/v1/users", &Users::list);
  add("POST", "/api/v1/users", &Users::add);
  add("PATCH", "/api/v1/users/{name}", &Users::patch);
  add("DELETE", "/api/v1/users/{name}", &Users::remove);
  add("GET", "/api/v1/tokens", &Users::list_tokens);
  add("POST", "/api/v1/tokens", &Users::add_token);
  add("DELETE", "/api/v1/tokens/{id}", &Users::remove_token);
}

}  // namespace watchword::server
