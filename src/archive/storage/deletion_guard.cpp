#include "archive/storage/deletion_guard.hpp"

namespace watchword::archive {
namespace {

constexpr std::chrono::seconds survey_interval(60);

Limits no_limits() { return {.overall = {.events = {.event_count = INT64_MAX}}}; }

}  // namespace

DeletionGuard::DeletionGuard(const std::optional<PruningNote>& last, Moment now)
    : accepted_(last ? last->limits : no_limits()),
      in_force_(no_limits()),
      trusted_{last ? last->time : now.utc, now.mono} {}

Result<> DeletionGuard::review(const Limits& wanted, std::uint64_t usual_reserve, Moment now, const Survey& survey) {
  const bool jumped = now.utc > time(now.mono) + clock_tolerance_;
  const bool tighter = wanted != accepted_ && is_tighter(wanted, accepted_, usual_reserve);
  // A change to something else, such as a camera's mode, does not put it off.
  const bool news = !pending_ || is_tighter(wanted, held_, usual_reserve);
  if ((!jumped && !tighter) || (!news && now.mono >= due_)) {
    accept(wanted, now);
    return {};
  }
  in_force_ = loosest(accepted_, wanted, usual_reserve);
  if (!news && wanted == held_ && now.mono < next_survey_) return {};

  return survey(wanted, now.utc).transform([&](const Loss& loss) {
    if (loss.much.empty()) return accept(wanted, now);
    held_ = wanted;
    next_survey_ = now.mono + survey_interval;
    if (news) due_ = now.mono + delay;
    const std::string cause = tighter ? "A change of the storage limits"
                                      : formatted("The clock has jumped ahead, or the server was off, since {}, which",
                                                  format_rfc3339(trusted_.utc));
    pending_ = {loss.bytes, loss.files, news ? now.utc + delay : pending_->due,
                formatted("{} would delete {}.", cause, loss.much)};
  });
}

bool DeletionGuard::confirm(Moment now) {
  if (!pending_) return false;
  accept(held_, now);
  return true;
}

UtcTime DeletionGuard::time(MonoTime now) const {
  return trusted_.utc + std::chrono::floor<UtcTime::duration>(now - trusted_.mono);
}

void DeletionGuard::accept(const Limits& limits, Moment now) {
  in_force_ = accepted_ = limits;
  trusted_ = now;
  clock_tolerance_ = std::chrono::minutes(1);
  pending_.reset();
}

}  // namespace watchword::archive
