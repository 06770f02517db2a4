#include "archive/recorder.hpp"

#include <fcntl.h>

#include "base/log.hpp"

namespace watchword::archive {
namespace {

/// Beside the pre-roll, packets are kept this long for events that are raised after their moment, as speech is.
constexpr Duration event_lateness = std::chrono::seconds(35);

constexpr Duration manual_patience = std::chrono::milliseconds(1500);

}  // namespace

Recorder::Recorder(std::string camera, const CameraSettings& settings, Shelf& shelf, std::function<void()> changed)
    : camera_(std::move(camera)), shelf_(shelf), changed_(std::move(changed)), settings_(settings), packer_(camera_) {
  std::error_code ignored;
  if (exists(shelf_.layout().manual_marker(camera_), ignored)) manual_since_ = MediaTime();
}

void Recorder::configure(const CameraSettings& settings) {
  const std::scoped_lock lock(mutex_);
  settings_ = settings;
}

void Recorder::add(const media::Packet& packet) {
  const std::scoped_lock lock(mutex_);
  if (inbox_bytes_ > max_inbox_bytes) {
    if (std::exchange(streaming_, false)) inbox_.emplace_back(EndOfStream());
    return ledger_.refuse();
  }
  streaming_ = true;
  inbox_bytes_ += packet.bytes + sizeof(Arrival);
  inbox_.emplace_back(packet);
}

void Recorder::add(const media::SoundPacket& packet) {
  const std::scoped_lock lock(mutex_);
  if (!settings_.sound || inbox_bytes_ > max_inbox_bytes) return;
  inbox_bytes_ += packet.bytes + sizeof(Arrival);
  inbox_.emplace_back(packet);
}

void Recorder::end_stream() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(streaming_, false)) inbox_.emplace_back(EndOfStream());
}

void Recorder::note(const store::Event& event) {
  const std::scoped_lock lock(mutex_);
  if (const auto span = triggers_.note(event, settings_)) {
    asked_ = asked_ ? Triggers::Span{std::min(asked_->from, span->from), std::max(asked_->until, span->until)} : *span;
  }
}

Result<> Recorder::set_manual(bool wanted) {
  const MediaTime now = to_media_time(mono_now());
  std::unique_lock lock(mutex_);
  if (!wanted && settings_.mode == Mode::continuous && !manual_since_) {
    return fail(Fault::conflict, "camera \"{}\" records all the time; change its `record` setting to stop that",
                camera_);
  }
  if (wanted == manual_since_.has_value()) return {};
  if (!wanted)
    asked_ = {std::min(*manual_since_, asked_ ? asked_->from : now), std::max(now, asked_ ? asked_->until : now)};
  manual_since_ = wanted ? std::optional(now) : std::nullopt;
  const bool follows = streaming_ && (wanted || settings_.mode == Mode::manual);
  if (follows) published_.wait_for(lock, manual_patience, [&] { return active_ == wanted; });
  lock.unlock();

  const auto marker = shelf_.layout().manual_marker(camera_);
  const Result<> marked = on_disk([&] {
    if (!wanted) return void(std::filesystem::remove(marker));
    create_directories(marker.parent_path());
    File(marker, O_WRONLY | O_CREAT).sync();
    sync_folder(marker.parent_path());
  });
  if (!marked)
    log::warning("camera \"{}\": a restart will undo this change of its recording: {}", camera_,
                 marked.error().message);
  changed_();
  return {};
}

void Recorder::flush(UtcTime until) {
  until = std::min(until, utc_now());
  std::unique_lock lock(mutex_);
  if (asked_ || active_) published_.wait_for(lock, manual_patience, [&] { return written_until_ >= until; });
}

RecorderStatus Recorder::status() const {
  const std::scoped_lock lock(mutex_);
  return {settings_.mode, active_, manual_since_.has_value(), shown_problem_};
}

Recorder::Writing Recorder::write(FileLimits limits) {
  const MediaTime oldest = take_arrivals();
  Writing writing = Writing::idle;
  while (unwritten_ || prepare_piece(limits)) {
    const Result<> written = on_disk([&] { write_piece(unwritten_->piece); });
    problem_ = written ? "" : "cannot write: " + written.error().message;
    if (!written) {
      if (written.error().fault == Fault::too_large) writing = Writing::disk_full;
      // A full disk may have room soon. After any other failure, this file is not to be trusted.
      if (writing == Writing::disk_full) break;
      packer_.abandon_file();
      close_file();
    }
    account(unwritten_->pictures, written ? sched::Outcome::completed : sched::Outcome::failed, unwritten_->since);
    unwritten_.reset();
    if (written) writing = Writing::done;
  }

  const std::size_t lost = reel_.trim(oldest);
  for (std::size_t count = 0; count < lost; ++count) ledger_.accept();
  if (lost > 0) ledger_.drop(sched::Dropped::evicted, lost);
  unreported_losses_ += lost;
  if (problem_.empty() && unreported_losses_ > 0) {
    log::error("camera \"{}\": {} pictures could not be recorded", camera_, std::exchange(unreported_losses_, 0));
  }
  if (!unwritten_ && !reel_.may_continue()) close_file();
  publish(reel_.is_wanted());
  return writing;
}

void Recorder::finish() {
  if (unwritten_) account(unwritten_->pictures, sched::Outcome::cancelled, unwritten_->since);
  while (const auto cut = reel_.cut()) {
    for (const media::Packet& packet : cut->video) {
      ledger_.accept();
      ledger_.start(mono_now() - packet.arrival);
    }
    account(cut->video.size(), sched::Outcome::cancelled, mono_now());
  }
  if (unreported_losses_ > 0)
    log::error("camera \"{}\": {} pictures could not be recorded", camera_, unreported_losses_);
  unwritten_.reset();
  close_file();
}

/// Gives the time before which packets are not needed unless they are wanted.
MediaTime Recorder::take_arrivals() {
  const MediaTime now = to_media_time(mono_now());
  std::unique_lock lock(mutex_);
  const auto arrivals = std::exchange(inbox_, {});
  inbox_bytes_ = 0;
  const auto asked = std::exchange(asked_, std::nullopt);
  std::optional<MediaTime> since = manual_since_;
  if (!since && triggers_.lasting(settings_)) since = now - settings_.pre_roll;
  if (settings_.mode == Mode::continuous) since = MediaTime();
  const Duration kept = settings_.mode == Mode::events ? settings_.pre_roll + event_lateness : std::chrono::seconds(1);
  lock.unlock();

  for (const Arrival& arrival : arrivals) {
    if (const auto* picture = std::get_if<media::Packet>(&arrival)) reel_.add(*picture);
    if (const auto* sound = std::get_if<media::SoundPacket>(&arrival)) reel_.add(*sound);
    if (std::holds_alternative<EndOfStream>(arrival)) reel_.end_stream();
  }
  if (asked) reel_.want(asked->from, asked->until);
  if (since) reel_.want_since(*since);
  return now - kept;
}

bool Recorder::prepare_piece(FileLimits limits) {
  while (const auto cut = reel_.cut()) {
    const MonoTime started = mono_now();
    for (const media::Packet& packet : cut->video) {
      ledger_.accept();
      ledger_.start(started - packet.arrival);
    }
    auto piece = packer_.pack(*cut, to_utc(cut->video.front().decode_time), limits);
    if (piece) {
      unwritten_ = {std::move(*piece), cut->video.size(), started};
      return true;
    }
    if (piece.error().fault != Fault::cancelled) problem_ = piece.error().message;
    account(cut->video.size(), sched::Outcome::failed, started);
    close_file();
  }
  return false;
}

void Recorder::write_piece(const Piece& piece) {
  const auto path = shelf_.layout().unfiled(piece.recording);
  if (piece.begins_file) {
    close_file();
    create_directory(path.parent_path());
    // Only a clock that was set back can bring a name round again.
    if (exists(shelf_.layout().filed(piece.recording)))
      throw std::system_error(std::make_error_code(std::errc::file_exists), path.string());
    auto file = std::make_shared<const File>(path, O_RDWR | O_CREAT | O_EXCL);
    try {
      file->append(0, piece.bytes);
    } catch (const std::system_error&) {
      std::filesystem::remove(path);
      throw;
    }
    file_ = std::move(file);
  } else {
    file_->append(recording_.bytes, piece.bytes);
  }
  recording_ = piece.recording;
  shelf_.grow(recording_, file_);
}

void Recorder::account(std::size_t pictures, sched::Outcome outcome, MonoTime since) {
  for (std::size_t count = 0; count < pictures; ++count) ledger_.finish(outcome, mono_now() - since);
  if (outcome != sched::Outcome::completed) unreported_losses_ += pictures;
}

void Recorder::close_file() {
  if (std::exchange(file_, nullptr)) shelf_.close(recording_);
}

void Recorder::publish(bool active) {
  const std::string problem = problem_.empty() ? packer_.sound_problem() : problem_;
  std::unique_lock lock(mutex_);
  active = active && streaming_ && problem_.empty();
  written_until_ = recording_.end;
  published_.notify_all();
  const bool toggled = std::exchange(active_, active) != active;
  // A message names a file, so only its coming and going is news.
  const bool news = std::exchange(shown_problem_, problem).empty() != problem.empty();
  lock.unlock();
  if (news && problem.empty()) log::info("camera \"{}\" can be recorded again", camera_);
  if (news && !problem.empty()) log::error("camera \"{}\": recording: {}", camera_, problem);
  if (!toggled && !news) return;
  changed_();
}

}  // namespace watchword::archive
