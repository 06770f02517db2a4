#include <atomic>
#include <nlohmann/json.hpp>

#include "access/logins.hpp"
#include "access/secrets.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/system/user_routes.hpp"

namespace watchword::server {
namespace {

/// A cookie that came over HTTPS, through a proxy or not, must never travel without it.
Response secured(Response response, const Request& request) {
  const bool https = request.encrypted || field(request.headers, "origin").starts_with("https:") ||
                     field(request.headers, "x-forwarded-proto") == "https";
  if (https && response.headers.contains("Set-Cookie")) response.headers["Set-Cookie"] += "; Secure";
  return response;
}

struct SessionState {
  std::string_view login;
  std::optional<access::User> user;
};

void describe_session(JsonObject& out, const SessionState& session) {
  static constexpr std::array<std::string_view, 3> logins{"none", "token", "account"};
  out.name("Session");
  out.add("login", Choice{session.login, logins});
  out.add("user", session.user, describe_user);
}

struct Login {
  std::string name;
  std::string password;
};

void read_login(Input& in, Login& login) {
  in.allow_no_body();
  in.body("name", login.name, {.required = true});
  in.body("password", login.password, {.required = true});
}

struct PasswordChange {
  std::string current;
  std::string password;
};

void read_password_change(Input& in, PasswordChange& change) {
  in.body("current", change.current, {.required = true});
  in.body("password", change.password, {.about = "From 8 to 1,024 characters", .required = true});
}

class Sessions {
 public:
  Sessions(const Guard& guard, sched::Executor& passwords)
      : guard_(guard), accounts_(guard.gate().accounts()), passwords_(passwords) {}

  SessionState state(const Call& call) const {
    const auto caller = guard_.identify(call.request());
    const bool open = caller && !guard_.gate().has_token() && caller->name.empty();
    const bool by_token = guard_.gate().has_token() && !guard_.gate().has_accounts();
    const char* const closed = by_token ? "token" : "account";
    return {open ? "none" : closed, caller ? std::optional(access::User{caller->name, caller->rights}) : std::nullopt};
  }

  void log_in(const Call& call, const Login& login) {
    if (call.body.empty()) return call.exchange->respond(log_in_with_token(call.request()));
    check_password(call, login.name, login.password, error_reply(401, "the name or the password is wrong"),
                   [](const access::AccountList& list, access::User& user) {
                     return cookie_reply(list.cookie_name, user.add_session(utc_now()));
                   });
  }

  void change_password(const Call& call, const PasswordChange& change) {
    const access::Caller& caller = call.request().caller;
    if (caller.name.empty()) return call.exchange->respond(error_reply(409, "log in to an account first"));
    check_password(
        call, caller.name, change.current, error_reply(403, "the current password is wrong", "current"),
        [password = change.password, spared = caller.key_hash](const access::AccountList&, access::User& user) {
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

void add_session_routes(Router& router, const Guard& guard) {
  const auto sessions = std::make_shared<Sessions>(guard, router.workers(On::passwords));
  router.add({"GET", "/api/v1/session", Right::anyone, On::network, "getSession",
              "What login the server asks for, and who is calling"},
             std::bind_front(&Sessions::state, sessions), describe_session);
  router.add({"POST", "/api/v1/session", Right::anyone, On::network, "startSession",
              "Log in, or with no body exchange the server's token for a cookie"},
             read_login, std::bind_front(&Sessions::log_in, sessions), no_content);
  router.add({"DELETE", "/api/v1/session", Right::anyone, On::passwords, "endSession", "Log out"},
             std::bind_front(&Sessions::log_out, sessions), no_content);
  router.add({"PUT", "/api/v1/session/password", Right::login, On::network, "changePassword",
              "Change one's own password, and end one's other sessions"},
             read_password_change, std::bind_front(&Sessions::change_password, sessions), no_content);
}

}  // namespace watchword::server
