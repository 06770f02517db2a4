#include "access/logins.hpp"

#include <array>
#include <span>

#include "access/names.hpp"
#include "base/text.hpp"

namespace watchword::access {
namespace {

using namespace std::chrono_literals;

struct Limit {
  std::string key;
  Throttle::Rate rate;
};

/// One address runs out long before the name does, so it cannot lock an account for all the others.
std::array<Limit, 3> limits_of(const Logins::Attempt& attempt) {
  const std::string name = sha256(name_key(attempt.name));
  return {{{name + attempt.address, {5, 30s}}, {"from " + attempt.address, {30, 10s}}, {name, {100, 5s}}}};
}

}  // namespace

Result<> Logins::begin(const Attempt& attempt, MonoTime now) {
  const auto limits = limits_of(attempt);
  for (std::size_t index = 0; index < limits.size(); ++index) {
    const auto wait =
        std::chrono::ceil<std::chrono::seconds>(throttle_.take(limits[index].key, limits[index].rate, now));
    if (wait == 0s) continue;
    for (const Limit& taken : std::span(limits).first(index)) throttle_.give_back(taken.key, taken.rate);
    return std::unexpected(
        Error{Fault::overloaded, formatted("too many wrong passwords; try again in {} s", wait.count()), "", wait});
  }
  return {};
}

void Logins::forgive(const Attempt& attempt) {
  for (const Limit& limit : limits_of(attempt)) throttle_.give_back(limit.key, limit.rate);
}

}  // namespace watchword::access
