#include "speech/service/admission.hpp"

#include <algorithm>

namespace watchword::speech {

Admission::Permit& Admission::Permit::operator=(Permit&& other) noexcept {
  std::swap(disk, other.disk);
  std::swap(admission_, other.admission_);
  std::swap(kind_, other.kind_);
  std::swap(bytes_, other.bytes_);
  std::swap(account_, other.account_);
  return *this;
}

Admission::Permit::~Permit() {
  if (admission_ == nullptr) return;
  const std::scoped_lock lock(admission_->mutex_);
  --admission_->count_of(kind_);
  admission_->spooled_ -= bytes_;
  if (--admission_->accounts_[account_] == 0) admission_->accounts_.erase(account_);
}

Result<> Admission::Permit::reserve(std::uint64_t bytes) {
  const std::scoped_lock lock(admission_->mutex_);
  return admission_->check_room(bytes_, bytes).transform([&] {
    bytes_ += bytes;
    admission_->spooled_ += bytes;
  });
}

Result<Admission::Permit> Admission::enter(Kind kind, const Urgency& urgency, std::uint64_t announced) {
  Permit permit;
  const std::scoped_lock lock(mutex_);
  if (auto room = check_open().and_then([&] { return check_room(0, announced); }); !room) {
    return std::unexpected(room.error());
  }
  const int kept = urgency.priority >= sched::Priority::high
                       ? 0
                       : settings_.max_jobs / (accounts_.contains(urgency.account) ? 8 : 16);
  if (kind == Kind::file && files_ >= settings_.max_jobs - kept) {
    return fail(Fault::overloaded, "{} files are in hand, the most that speech.max_jobs allows; try again soon",
                files_);
  }
  if (kind == Kind::stream && streams_ >= settings_.max_streams) {
    return fail(Fault::overloaded, "{} streams are open, the most that speech.max_streams allows; try again soon",
                streams_);
  }
  ++count_of(kind);
  ++accounts_[urgency.account];
  permit.account_ = urgency.account;
  permit.admission_ = this;
  permit.kind_ = kind;
  return permit;
}

Result<> Admission::begin_task() {
  const std::scoped_lock lock(mutex_);
  return check_open().transform([&] { ++tasks_; });
}

void Admission::end_task() {
  const std::scoped_lock lock(mutex_);
  if (--tasks_ == 0) emptied_.notify_all();
}

int Admission::count(Kind kind) const {
  const std::scoped_lock lock(mutex_);
  return kind == Kind::file ? files_ : streams_;
}

void Admission::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
}

bool Admission::wait_until_empty(MonoTime deadline) {
  std::unique_lock lock(mutex_);
  return emptied_.wait_until(lock, deadline, [&] { return tasks_ == 0; });
}

Result<> Admission::check_open() const {
  if (closed_) return fail(Fault::unavailable, "the server is stopping");
  return {};
}

Result<> Admission::check_room(std::uint64_t held, std::uint64_t more) const {
  const std::uint64_t largest = std::min(settings_.max_upload_bytes, settings_.max_spool_bytes);
  if (more > largest - held) {
    return fail(Fault::too_large, "the file is larger than the limit of {:g} MB; compress it, or raise speech.{}",
                static_cast<double>(largest) / 1e6, largest == settings_.max_upload_bytes ? "max_upload" : "max_spool");
  }
  if (more > settings_.max_spool_bytes - spooled_) {
    return fail(Fault::overloaded, "other uploads fill the room that speech.max_spool allows; try again soon");
  }
  return {};
}

}  // namespace watchword::speech
