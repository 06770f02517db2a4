#include <atomic>
#include <nlohmann/json.hpp>

#include "access/logins.hpp"
#include "access/secrets.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "server/routes/accounts/account_fields.hpp"
#include "server/routes/accounts/account_routes.hpp"
#include "server/routes/replies.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

/// A cookie that came over HTTPS, through a proxy or not, must never travel without it.
Response secured(Response response, const Request& request) {
  const bool https = request.encrypted || field(request.headers, "origin").starts_with("https:") ||
                     field(request.headers, "x-forwarded-proto") == "https";
  if (https && response.headers.contains("Set-Cookie")) response.headers["Set-Cookie"] += "; Secure";
  return response;
}

class Sessions {
 public:
  Sessions(const Guard& guard, access::Accounts& accounts, sched::Executor& passwords)
      : guard_(guard), accounts_(accounts), passwords_(passwords) {}

  Response describe(const Call& call) const {
    const auto caller = guard_.identify(call.request());
    const bool open = caller && !guard_.gate().has_token() && caller->name.empty();
    const bool by_token = guard_.gate().has_token() && !guard_.gate().has_accounts();
    const char* const closed = by_token ? "token" : "account";
    return json_reply(
        {{"login", open ? "none" : closed}, {"user", caller ? describe_user(caller->name, caller->rights) : json()}});
  }

  void log_in(const Call& call) {
    if (call.body.empty()) return call.exchange->respond(log_in_with_token(call.request()));
    const auto body = texts_of(call, {"name", "password"});
    if (!body) return call.exchange->respond(error_reply(body.error()));
    check_password(call, body->at("name"), body->at("password"), error_reply(401, "the name or the password is wrong"),
                   [](const access::AccountList& list, access::User& user) {
                     return cookie_reply(list.cookie_name, user.add_session(utc_now()));
                   });
  }

  void change_password(const Call& call) {
    const access::Caller& caller = call.request().caller;
    if (caller.name.empty()) return call.exchange->respond(error_reply(409, "log in to an account first"));
    const auto body = texts_of(call, {"current", "password"});
    if (!body) return call.exchange->respond(error_reply(body.error()));
    check_password(call, caller.name, body->at("current"), error_reply(403, "the current password is wrong", "current"),
                   [password = body->at("password").get<std::string>(), spared = caller.key_hash](
                       const access::AccountList&, access::User& user) {
                     return access::hash_password(password).transform([&](std::string hash) {
                       user.set_password(std::move(hash), spared);
                       return Response{204};
                     });
                   });
  }

  Response log_out(const Call& call) {
    const auto caller = guard_.identify(call.request());
    if (!caller || caller->name.empty()) return guard_.end_session(call.request()).value_or(Response{204});
    const Result<> ended = accounts_.change([&](access::AccountList& list) {
      return list.edit(caller->name).transform([&](access::User* user) {
        std::erase_if(user->sessions, [&](const access::Session& session) { return session.hash == caller->key_hash; });
      });
    });
    return ended ? cookie_reply(accounts_.snapshot()->list.cookie_name, "") : error_reply(ended.error());
  }

 private:
  static constexpr int most_waiting = 32;

  /// Changes the account whose password was right.
  using Grant = std::function<Result<Response>(const access::AccountList&, access::User&)>;

  static Result<json> texts_of(const Call& call, const std::vector<std::string>& keys) {
    return object_body(call.body, keys).and_then([&](const json& body) {
      return require_texts(body, keys).transform([&] { return body; });
    });
  }

  Response log_in_with_token(const Request& request) const {
    const auto caller = guard_.identify(request);
    if (caller && caller->name.empty()) return secured(guard_.start_session(), request);
    return error_reply(401, "send a name and a password, or the server's own token as a bearer token");
  }

  void check_password(const Call& call, const std::string& name, const std::string& password, const Response& wrong,
                      Grant grant) {
    if (waiting_ >= most_waiting) return call.exchange->respond(error_reply(429, "too many logins at once; try again"));
    const access::Logins::Attempt attempt{guard_.client_address(call.request()), name};
    if (const Result<> begun = logins_.begin(attempt); !begun)
      return call.exchange->respond(error_reply(begun.error()));
    ++waiting_;
    passwords_.post([this, call, attempt, password, wrong, grant = std::move(grant)]() noexcept {
      guarded(*call.exchange, [&] {
        call.exchange->respond(secured(decide(attempt, password, grant).value_or(wrong), call.request()));
      });
      --waiting_;
    });
  }

  /// Empty for a wrong password.
  std::optional<Response> decide(const access::Logins::Attempt& attempt, const std::string& password,
                                 const Grant& grant) {
    std::ignore = accounts_.refresh();
    const auto snapshot = accounts_.snapshot();
    const access::User* known = snapshot->list.find(attempt.name);
    if (!access::is_password(password, known != nullptr ? known->password_hash : "") || known == nullptr) {
      // What was typed as an unknown name may be a password.
      log::warning("a login from {} failed, for {}", attempt.address,
                   known != nullptr ? formatted("\"{}\"", known->name) : "an unknown name");
      return std::nullopt;
    }
    logins_.forgive(attempt);
    std::optional<Response> response;
    const Result<> changed = accounts_.change([&](access::AccountList& list) -> Result<> {
      const auto user = list.edit(known->name);
      if (!user || (*user)->password_hash != known->password_hash) return {};
      return grant(list, **user).transform([&](Response granted) { response = std::move(granted); });
    });
    return changed ? response : error_reply(changed.error());
  }

  const Guard& guard_;
  access::Accounts& accounts_;
  sched::Executor& passwords_;
  access::Logins logins_;
  std::atomic<int> waiting_ = 0;
};

}  // namespace

void add_session_routes(Router& router, const Guard& guard, access::Accounts& accounts, sched::Executor& passwords) {
  const auto sessions = std::make_shared<Sessions>(guard, accounts, passwords);
  router.reply("GET", "/api/v1/session", std::bind_front(&Sessions::describe, sessions));
  router.add("POST", "/api/v1/session", std::bind_front(&Sessions::log_in, sessions));
  router.reply_on(passwords, "DELETE", "/api/v1/session", std::bind_front(&Sessions::log_out, sessions));
  router.add("PUT", "/api/v1/session/password", std::bind_front(&Sessions::change_password, sessions));
}

}  // namespace watchword::server
