#include "access/gate.hpp"

#include <ranges>

#include "access/secrets.hpp"
#include "base/text.hpp"

namespace watchword::access {

std::optional<std::string_view> Credentials::bearer() const {
  constexpr std::string_view scheme = "bearer ";
  if (to_lower(authorization.substr(0, scheme.size())) != scheme) return std::nullopt;
  return trim(std::string_view(authorization).substr(scheme.size()));
}

std::string_view Credentials::cookie(std::string_view name) const {
  for (const auto range : std::views::split(cookies, ';')) {
    const std::string_view pair = trim(std::string_view(range));
    if (pair.starts_with(name) && pair.substr(name.size()).starts_with('=')) return pair.substr(name.size() + 1);
  }
  return {};
}

Result<> Gate::check_exposure(std::string_view what) const {
  if (has_token() || has_accounts()) return {};
  return fail(Fault::invalid,
              "{} would be open to the network; add an account with `watchword user add NAME --role admin`, or set "
              "WATCHWORD_TOKEN, or `token` in the configuration, to a long random text",
              what);
}

std::optional<Caller> Gate::identify(const Credentials& credentials, UtcTime now) const {
  const auto bearer = credentials.bearer();
  if (has_token() && bearer && is_secret(*bearer, token_)) return Caller();
  const auto snapshot = accounts_.snapshot();
  if (snapshot->list.users.empty()) {
    return !has_token() && credentials.on_loopback ? std::optional(Caller()) : std::nullopt;
  }
  const auto found = snapshot->keys.find(sha256(bearer.value_or(credentials.cookie(snapshot->list.cookie_name))));
  if (found == snapshot->keys.end()) return std::nullopt;
  const auto& [caller, expires] = found->second;
  return expires && *expires <= now ? std::nullopt : std::optional(caller);
}

Result<> Gate::charge(const Caller& caller, MonoTime now) const {
  const int limit = caller.requests_per_minute;
  if (limit == 0) return {};
  const Duration wait = requests_.take(caller.key_hash, {limit, Duration(std::chrono::minutes(1)) / limit}, now);
  if (wait == Duration::zero()) return {};
  return std::unexpected(Error{Fault::overloaded, formatted("this token may make {} requests a minute", limit), "",
                               std::chrono::ceil<std::chrono::seconds>(wait)});
}

}  // namespace watchword::access
