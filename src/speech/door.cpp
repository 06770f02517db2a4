#include "speech/door.hpp"

#include <algorithm>

namespace watchword::speech {

Door::Place& Door::Place::operator=(Place&& other) noexcept {
  std::swap(disk, other.disk);
  std::swap(door_, other.door_);
  std::swap(entrant_, other.entrant_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

Door::Place::~Place() {
  if (door_ == nullptr) return;
  const std::scoped_lock lock(door_->mutex_);
  --door_->count_of(entrant_);
  door_->spooled_ -= bytes_;
}

Result<> Door::Place::reserve(std::uint64_t bytes) {
  const std::scoped_lock lock(door_->mutex_);
  return door_->check_room(bytes_, bytes).transform([&] {
    bytes_ += bytes;
    door_->spooled_ += bytes;
  });
}

Result<Door::Place> Door::enter(Entrant entrant, sched::Priority priority, std::uint64_t announced) {
  Place place;
  const std::scoped_lock lock(mutex_);
  if (auto room = check_open().and_then([&] { return check_room(0, announced); }); !room) {
    return std::unexpected(room.error());
  }
  const int kept = priority < sched::Priority::high ? settings_.max_jobs / 8 : 0;
  if (entrant == Entrant::file && files_ >= settings_.max_jobs - kept) {
    return fail(Fault::overloaded, "{} files are in hand, the most that speech.max_jobs allows; try again soon",
                files_);
  }
  if (entrant == Entrant::stream && streams_ >= settings_.max_streams) {
    return fail(Fault::overloaded, "{} streams are open, the most that speech.max_streams allows; try again soon",
                streams_);
  }
  ++count_of(entrant);
  place.door_ = this;
  place.entrant_ = entrant;
  return place;
}

Result<> Door::begin_task() {
  const std::scoped_lock lock(mutex_);
  return check_open().transform([&] { ++tasks_; });
}

void Door::end_task() {
  const std::scoped_lock lock(mutex_);
  if (--tasks_ == 0) emptied_.notify_all();
}

int Door::count(Entrant entrant) const {
  const std::scoped_lock lock(mutex_);
  return entrant == Entrant::file ? files_ : streams_;
}

void Door::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
}

bool Door::wait_until_empty(MonoTime deadline) {
  std::unique_lock lock(mutex_);
  return emptied_.wait_until(lock, deadline, [&] { return tasks_ == 0; });
}

Result<> Door::check_open() const {
  if (closed_) return fail(Fault::unavailable, "the server is stopping");
  return {};
}

Result<> Door::check_room(std::uint64_t held, std::uint64_t more) const {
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
