#include "access/usage.hpp"

#include "base/wait.hpp"
#include "sched/lane.hpp"
#include "store/speech_usage.hpp"

namespace watchword::access {
namespace {

std::chrono::year_month this_month() {
  const std::chrono::year_month_day today(std::chrono::floor<std::chrono::days>(utc_now()));
  return today.year() / today.month();
}

}  // namespace

Usage::Usage(store::Database& database, const Accounts& accounts) : database_(database), accounts_(accounts) {
  if (!accounts_.snapshot()->quotas.empty()) std::ignore = synchronise();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    sched::named_thread("usage")();
    while (sleep_until(mono_now() + std::chrono::seconds(2), stop)) {
      std::unique_lock lock(mutex_);
      const bool needed = !unstored_.empty() || !accounts_.snapshot()->quotas.empty();
      lock.unlock();
      if (needed) std::ignore = synchronise();
    }
  });
}

Usage::~Usage() {
  thread_ = {};
  if (!unstored_.empty()) std::ignore = synchronise();
}

Result<> Usage::charge(const std::string& token, Duration sound) {
  if (token.empty()) return {};
  const auto snapshot = accounts_.snapshot();
  const auto quota = snapshot->quotas.find(token);
  const std::scoped_lock lock(mutex_);
  if (quota != snapshot->quotas.end() && sound >= Duration()) {
    if (const Duration left = quota->second - totals_[token]; left <= Duration() || sound > left) {
      const std::chrono::sys_days renewed((this_month() + std::chrono::months(1)) / 1);
      return std::unexpected(Error{Fault::overloaded,
                                   formatted("this token's quota is {:g} minutes of sound a month, and {:.1f} are left",
                                             to_seconds(quota->second) / 60, std::max(0.0, to_seconds(left) / 60)),
                                   "quota", std::chrono::ceil<std::chrono::seconds>(renewed - utc_now())});
    }
  }
  if (sound == Duration()) return {};
  for (Counts* counts : {&totals_, &unstored_})
    (*counts)[token] += std::chrono::round<std::chrono::milliseconds>(sound);
  return {};
}

Duration Usage::used(const std::string& token) const {
  const std::scoped_lock lock(mutex_);
  const auto found = totals_.find(token);
  return found == totals_.end() ? Duration() : std::max<Duration>(found->second, {});
}

Result<> Usage::synchronise() {
  const std::scoped_lock turn(storing_);
  std::unique_lock lock(mutex_);
  const Counts sent = std::exchange(unstored_, {});
  lock.unlock();
  const auto month = this_month();
  const auto stored = store::add_speech_usage(
      database_, static_cast<int>(month.year()) * 100 + static_cast<int>(static_cast<unsigned>(month.month())), sent);
  lock.lock();
  if (!stored) {
    for (const auto& [token, sound] : sent) unstored_[token] += sound;
    return std::unexpected(stored.error());
  }
  totals_ = *stored;
  for (const auto& [token, sound] : unstored_) totals_[token] += sound;
  return {};
}

}  // namespace watchword::access
