// Accounts and their API tokens.
#include "server/routes/system/user_routes.hpp"

#include "access/secrets.hpp"
#include "access/usage.hpp"
#include "base/number.hpp"
#include "config/field.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using access::AccountList;

/// What is absent stays as it is.
struct UserChange {
  std::string name;
  std::optional<std::string> password;
  std::optional<access::Role> role;
  std::optional<std::optional<access::CameraSet>> cameras;

  access::Rights applied_to(const access::Rights& rights) const {
    return {role.value_or(rights.role), cameras ? *cameras : rights.cameras};
  }
};

void read_user_fields(Input& in, UserChange& user, bool required) {
  in.body("password", user.password, {.about = "From 8 to 1,024 characters", .required = required});
  in.body("role", user.role, {.required = required, .choices = access::role_names});
  in.body("cameras", user.cameras,
          {.about = "Null for all, those added later included", .most = 1000, .nullable = true});
  for (const std::string& id : user.applied_to({}).cameras.value_or(access::CameraSet())) {
    if (const auto fault = config::id_fault(id)) in.require(false, "cameras", "must hold ids, and an id " + *fault);
  }
}

void read_new_user(Input& in, UserChange& user) {
  in.body("name", user.name, {.about = "From 1 to 64 characters", .required = true});
  read_user_fields(in, user, true);
}

void read_user_change(Input& in, UserChange& user) { read_user_fields(in, user, false); }

struct UserToken {
  std::string user;
  access::Token token;
  std::string secret;
  Duration used{};
};

void read_new_token(Input& in, UserToken& wanted) {
  std::optional<int> limit;
  in.body("user", wanted.user, {.required = true});
  in.body("label", wanted.token.label, {"At most 200 characters"});
  in.body("max_priority", wanted.token.max_priority, {.choices = sched::priority_names});
  in.body(
      "requests_per_minute", limit,
      {.about = "Null for no limit", .least = 1, .most = access::Token::most_requests_per_minute, .nullable = true});
  wanted.token.requests_per_minute = limit.value_or(0);
  std::optional<int> quota;
  in.body("minutes_per_month", quota,
          {.about = "Of sound to transcribe. Null for no limit",
           .least = 1,
           .most = access::Token::most_minutes_per_month,
           .nullable = true});
  wanted.token.minutes_per_month = quota.value_or(0);
}

void describe_quota(JsonObject& out, const UserToken& owned) {
  const int quota = owned.token.minutes_per_month;
  out.add_or_null(quota > 0, "minutes_per_month", quota, "Of sound to transcribe. Null for no limit");
  out.add("minutes_used", rounded(to_seconds(owned.used) / 60, 2), "In this month, by UTC");
}

void describe_token(JsonObject& out, const UserToken& owned) {
  const access::Token& token = owned.token;
  out.name("Token");
  out.add("id", token.id);
  out.add("user", owned.user);
  out.add("label", token.label);
  out.add("max_priority", choice(token.max_priority, sched::priority_names));
  out.add_or_null(token.requests_per_minute > 0, "requests_per_minute", token.requests_per_minute, "Null for no limit");
  describe_quota(out, owned);
  out.add("created", token.created);
}

void describe_new_token(JsonObject& out, const UserToken& owned) {
  out.extend(to_json(owned, describe_token), describe_token);
  out.add("token", owned.secret, "The secret, which is shown only here");
}

void describe_users(JsonObject& out, const std::vector<access::User>& users) { out.add("users", users, describe_user); }
void describe_tokens(JsonObject& out, const std::vector<UserToken>& tokens) {
  out.add("tokens", tokens, describe_token);
}

struct Users {
  std::vector<access::User> list(const Call& /*call*/) const {
    std::ignore = gate.accounts().refresh();
    return gate.accounts().snapshot()->list.users;
  }

  Result<access::User> add(const Call& /*call*/, const UserChange& wanted) const {
    return access::hash_password(wanted.password.value_or("")).and_then([&](const std::string& hash) {
      access::User user{wanted.name, wanted.applied_to({}), hash};
      return change([&](AccountList& list) {
               return list.add(user).transform([&] { user.name = list.users.back().name; });
             })
          .transform([&] { return user; });
    });
  }

  Result<access::User> patch(const Call& call, const UserChange& wanted) const {
    const Result<std::string> hash = wanted.password ? access::hash_password(*wanted.password) : "";
    if (!hash) return std::unexpected(hash.error());
    access::User changed;
    const auto edit = [&](access::User* user) {
      user->rights = wanted.applied_to(user->rights);
      if (wanted.password) user->reset_password(*hash, call.request().caller.key_hash);
      changed = *user;
    };
    return change([&](AccountList& list) { return list.edit(call.names.at("name")).transform(edit); }).transform([&] {
      return changed;
    });
  }

  Result<> remove(const Call& call) const {
    return change([&](AccountList& list) { return list.remove(call.names.at("name")); });
  }

  std::vector<UserToken> list_tokens(const Call& call) const {
    std::ignore = usage.synchronise();
    std::vector<UserToken> tokens;
    for (const access::User& user : list(call)) {
      for (const access::Token& token : user.tokens) tokens.push_back({user.name, token, "", usage.used(token.id)});
    }
    return tokens;
  }

  Result<UserToken> own_usage(const Call& call) const {
    for (const UserToken& owned : list_tokens(call)) {
      if (owned.token.id == call.request().caller.token) return owned;
    }
    return fail(Fault::not_found, "usage is counted for API tokens, and this request has none");
  }

  Result<UserToken> add_token(const Call& /*call*/, const UserToken& wanted) const {
    UserToken made;
    const auto add_to = [&](access::User* user) {
      return user->add_token(wanted.token, utc_now()).transform([&](const std::string& secret) {
        made = {user->name, user->tokens.back(), secret};
      });
    };
    return change([&](AccountList& list) { return list.edit(wanted.user).and_then(add_to); }).transform([&] {
      return made;
    });
  }

  Result<> remove_token(const Call& call) const {
    return change([&](AccountList& list) { return list.remove_token(call.id()); });
  }

  /// Refuses a change after which nobody could manage the accounts.
  Result<> change(const std::function<Result<>(AccountList&)>& edit) const {
    return gate.accounts().change([&](AccountList& list) {
      const bool needs_owner = list.has_owner() || (list.users.empty() && !gate.has_token());
      return edit(list).and_then([&]() -> Result<> {
        if (!needs_owner || list.has_owner()) return {};
        return fail(Fault::conflict, "there must be one admin who is not limited to certain cameras");
      });
    });
  }

  const access::Gate& gate;
  access::Usage& usage;
};

}  // namespace

void describe_user(JsonObject& out, const access::User& user) {
  out.name("User");
  out.add("name", text_or_null(user.name), "Null when no account is behind the request");
  out.add("role", choice(user.rights.role, access::role_names));
  out.add("cameras", user.rights.cameras, "Null for all, those added later included");
}

void add_user_routes(Router& router, const access::Gate& gate, access::Usage& usage) {
  const Users users{gate, usage};
  router.add({"GET", "/api/v1/users", Right::owner, On::passwords, "listUsers", "The accounts"},
             std::bind_front(&Users::list, users), describe_users);
  router.add({"POST", "/api/v1/users", Right::owner, On::passwords, "addUser", "Add an account", {201}}, read_new_user,
             std::bind_front(&Users::add, users), describe_user);
  router.add({"PATCH", "/api/v1/users/{name}", Right::owner, On::passwords, "patchUser",
              "Change an account. A new password ends its sessions and API tokens"},
             read_user_change, std::bind_front(&Users::patch, users), describe_user);
  router.add(
      {"DELETE", "/api/v1/users/{name}", Right::owner, On::passwords, "deleteUser", "Remove an account and its tokens"},
      std::bind_front(&Users::remove, users), no_content);
  router.add(
      {"GET", "/api/v1/tokens", Right::owner, On::passwords, "listTokens", "The API tokens, without their secrets"},
      std::bind_front(&Users::list_tokens, users), describe_tokens);
  router.add({"POST",
              "/api/v1/tokens",
              Right::owner,
              On::passwords,
              "addToken",
              "Make an API token that has an account's rights",
              {201}},
             read_new_token, std::bind_front(&Users::add_token, users), describe_new_token);
  router.add({"GET", "/api/v1/usage", Right::login, On::database, "getUsage",
              "The sound that the caller's API token has had transcribed, and its quota"},
             std::bind_front(&Users::own_usage, users), describe_quota);
  router.add({"DELETE", "/api/v1/tokens/{id}", Right::owner, On::passwords, "deleteToken", "Revoke an API token"},
             std::bind_front(&Users::remove_token, users), no_content);
}

}  // namespace watchword::server
