#include "archive/recording/recorder.hpp"

#include <fcntl.h>

#include "base/log.hpp"

namespace watchword::archive {
namespace {

/// Beside the pre-roll, packets are kept this long for events that are raised after their moment, as speech is.
constexpr Duration event_lateness = std::chrono::seconds(35);

constexpr Duration writer_patience = std::chrono::milliseconds(1500);

/// A loss is a problem for this long, so that a monitor sees it.
constexpr Duration loss_memory = std::chrono::minutes(1);

}  // namespace

Recorder::Recorder(std::string camera, const config::Recording& settings, Catalog& catalog,
                   std::function<void()> changed)
    : camera_(std::move(camera)),
      catalog_(catalog),
      changed_(std::move(changed)),
      settings_(settings),
      writer_(camera_, PacketBuffer(), Duration(), catalog, ledger_, report_) {
  read_manual_marker();
}

void Recorder::read_manual_marker() {
  if (marker_is_read_ || !catalog_.available()) return;
  marker_is_read_ = true;
  std::error_code ignored;
  if (!exists(catalog_.layout().manual_marker(camera_), ignored)) return;
  const std::scoped_lock lock(mutex_);
  manual_since_ = MediaTime();
}

void Recorder::configure(const config::Recording& settings) {
  const std::scoped_lock lock(mutex_);
  settings_ = settings;
}

void Recorder::add(const media::Packet& packet) {
  const std::scoped_lock lock(mutex_);
  if (inbox_bytes_ > max_inbox_bytes) {
    if (std::exchange(streaming_, false)) inbox_.emplace_back(EndOfStream());
    refused_ = mono_now();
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

void Recorder::note(const events::Event& event) {
  const std::scoped_lock lock(mutex_);
  if (const auto span = triggers_.note(event, settings_)) ask(*span);
}

void Recorder::expect_late_speech() {
  const MediaTime now = to_media_time(mono_now());
  const std::scoped_lock lock(mutex_);
  if (settings_.mode == config::RecordMode::events &&
      (settings_.triggers.contains("speech") || settings_.triggers.contains("watchword")))
    ask({now - settings_.pre_roll - event_lateness, now + settings_.post_roll});
}

void Recorder::ask(Triggers::Span span) {
  asked_ = asked_ ? Triggers::Span{std::min(asked_->from, span.from), std::max(asked_->until, span.until)} : span;
}

Result<> Recorder::set_manual(bool wanted) {
  const MediaTime now = to_media_time(mono_now());
  std::unique_lock lock(mutex_);
  if (!wanted && settings_.mode == config::RecordMode::continuous && !manual_since_) {
    return fail(Fault::conflict, "camera \"{}\" records all the time; change its `record` setting to stop that",
                camera_);
  }
  if (wanted == manual_since_.has_value()) return {};
  if (!wanted) ask({*manual_since_, now});
  manual_since_ = wanted ? std::optional(now) : std::nullopt;
  const bool follows = streaming_ && (wanted || settings_.mode == config::RecordMode::manual);
  if (follows) published_.wait_for(lock, writer_patience, [&] { return active_ == wanted; });
  lock.unlock();

  const auto marker = catalog_.layout().manual_marker(camera_);
  const auto mark = [&] {
    if (!wanted) return void(std::filesystem::remove(marker));
    create_directory(marker.parent_path());
    File(marker, O_WRONLY | O_CREAT).sync();
    sync_folder(marker.parent_path());
  };
  const Result<> marked = catalog_.available().and_then([&] { return on_disk(mark); });
  if (!marked)
    log::warning("camera \"{}\": a restart will undo this change of its recording: {}", camera_,
                 marked.error().message);
  changed_();
  return {};
}

void Recorder::flush(UtcTime until) {
  // What is older has been written, or waits for a disk that takes nothing.
  const UtcTime now = utc_now();
  if (until < now - std::chrono::minutes(3)) return;
  until = std::min(until, now);
  std::unique_lock lock(mutex_);
  // A round that is under way may have taken an event's wish, and not have told of it yet.
  const std::uint64_t round = rounds_begun_ + (asked_ ? 1 : 0);
  ++flushes_;
  published_.wait_for(lock, writer_patience,
                      [&] { return rounds_ended_ >= round && (!active_ || shown_.written_until >= until); });
  --flushes_;
}

void Recorder::end_files() {
  const std::scoped_lock lock(mutex_);
  split_ = utc_now();
}

RecorderStatus Recorder::status() const {
  const std::scoped_lock lock(mutex_);
  return {settings_.mode, active_, manual_since_.has_value(),
          shown_.problem.empty() ? shown_sound_problem_ : shown_.problem};
}

std::string Recorder::failure() const {
  const std::scoped_lock lock(mutex_);
  return shown_.problem;
}

Problems Recorder::lesser_problems() const {
  const auto lately = [](std::optional<MonoTime> time) { return time && mono_now() < *time + loss_memory; };
  Problems problems;
  const std::scoped_lock lock(mutex_);
  if (lately(shown_.lost) || lately(refused_)) {
    problems.push_back({"recording.lost", camera_, "",
                        formatted("Footage of camera \"{}\" was lost within the last minute.", camera_),
                        "Check that the recordings' disk is there, has room and keeps up. The log has the cause."});
  }
  if (lately(shown_.tampered)) {
    problems.push_back(
        {"recording.tampered", camera_, "",
         formatted("A file of camera \"{}\" was deleted or changed while it was being written.", camera_),
         "Keep other programs out of the recordings' folder. The log tells what was saved.",
         Problem::Severity::warning});
  }
  if (!shown_sound_problem_.empty()) {
    problems.push_back({"recording.sound", camera_, "",
                        formatted("Camera \"{}\" is recorded without its sound: {}.", camera_, shown_sound_problem_),
                        "Set the camera's sound to AAC or G.711, or turn recording.audio off.",
                        Problem::Severity::warning});
  }
  return problems;
}

Recorder::Writing Recorder::write(FileLimits limits) {
  read_manual_marker();
  const Round round = take_arrivals();
  report_.wrote = report_.disk_full = false;
  // While the folder is away, footage waits in memory as it does for a full disk.
  const Result<> available = catalog_.available();
  if (available) {
    writer_.write(limits, round.hurry, round.split);
    write_skipped(limits, round);
  }
  writer_.trim(round.oldest);
  for (FootageWriter& stretch : skipped_) stretch.trim(round.oldest);
  for (auto each = skipped_.begin(); each != skipped_.end();) {
    const bool over = each->is_done() || skipped_.size() > most_skipped;
    if (over) each->finish();
    each = over ? skipped_.erase(each) : std::next(each);
  }
  if (available && report_.problem.empty() && report_.lost_pictures > 0) {
    log::error("camera \"{}\": {} pictures could not be recorded", camera_, std::exchange(report_.lost_pictures, 0));
  }
  publish(round, available);
  return report_.disk_full ? Writing::disk_full : report_.wrote ? Writing::done : Writing::idle;
}

void Recorder::write_skipped(FileLimits limits, const Round& round) {
  const auto take_from = [&](FootageWriter& writer) {
    for (PacketBuffer& stretch : writer.buffer().take_skipped())
      skipped_.emplace_back(camera_, std::move(stretch), writer_.packer().utc_offset(), catalog_, ledger_, report_);
  };
  take_from(writer_);
  for (FootageWriter& stretch : skipped_) {
    stretch.write(limits, false, round.split);
    take_from(stretch);
  }
}

void Recorder::finish() {
  writer_.finish();
  for (FootageWriter& stretch : skipped_) stretch.finish();
  if (report_.lost_pictures > 0)
    log::error("camera \"{}\": {} pictures could not be recorded", camera_, report_.lost_pictures);
}

Recorder::Round Recorder::take_arrivals() {
  const MediaTime now = to_media_time(mono_now());
  std::unique_lock lock(mutex_);
  const auto arrivals = std::exchange(inbox_, {});
  inbox_bytes_ = 0;
  const auto asked = std::exchange(asked_, std::nullopt);
  std::optional<MediaTime> since = manual_since_;
  if (!since && triggers_.lasting(settings_, now)) since = now - settings_.pre_roll;
  if (settings_.mode == config::RecordMode::continuous) since = MediaTime();
  const Duration kept =
      settings_.mode == config::RecordMode::events ? settings_.pre_roll + event_lateness : std::chrono::seconds(1);
  const Round round{now - kept, flushes_ > 0, split_, ++rounds_begun_};
  lock.unlock();

  PacketBuffer& buffer = writer_.buffer();
  for (const Arrival& arrival : arrivals) {
    if (const auto* picture = std::get_if<media::Packet>(&arrival)) buffer.add(*picture);
    if (const auto* sound = std::get_if<media::SoundPacket>(&arrival)) buffer.add(*sound);
    if (std::holds_alternative<EndOfStream>(arrival)) buffer.end_stream();
  }
  if (asked) {
    buffer.want(asked->from, asked->until);
    for (FootageWriter& stretch : skipped_) {
      if (stretch.buffer().holds(asked->from, asked->until)) stretch.buffer().want(asked->from, asked->until);
    }
  }
  if (since) buffer.want_since(*since);
  return round;
}

void Recorder::publish(const Round& round, const Result<>& available) {
  WritingReport report = report_;
  if (!available) report.problem = available.error().message;
  const std::string& sound_problem = writer_.packer().sound_problem();
  const std::string problem = report.problem.empty() ? sound_problem : report.problem;
  std::unique_lock lock(mutex_);
  const bool active = writer_.buffer().is_wanted() && streaming_ && report.problem.empty();
  const bool toggled = std::exchange(active_, active) != active;
  // A message names a file, so only its coming and going is news.
  const bool news = (shown_.problem.empty() && shown_sound_problem_.empty()) != problem.empty();
  shown_ = std::move(report);
  shown_sound_problem_ = sound_problem;
  rounds_ended_ = round.number;
  lock.unlock();
  published_.notify_all();
  if (news && problem.empty()) log::info("camera \"{}\" can be recorded again", camera_);
  if (news && !problem.empty()) log::error("camera \"{}\": recording: {}", camera_, problem);
  if (toggled || news) changed_();
}

}  // namespace watchword::archive
