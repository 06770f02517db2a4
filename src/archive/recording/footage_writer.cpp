#include "archive/recording/footage_writer.hpp"

#include <fcntl.h>

#include "base/log.hpp"

namespace watchword::archive {
namespace {

constexpr std::chrono::seconds test_write_interval(3);
constexpr std::size_t test_write_bytes = 256 << 10;

/// A file that `fill` fails to write is not left behind.
std::shared_ptr<const File> create_file(const std::filesystem::path& path,
                                        const std::function<void(const File&)>& fill) {
  create_directory(path.parent_path());
  auto file = std::make_shared<const File>(path, O_RDWR | O_CREAT | O_EXCL);
  try {
    fill(*file);
  } catch (const std::system_error&) {
    std::filesystem::remove(path);
    throw;
  }
  return file;
}

}  // namespace

void FootageWriter::write(FileLimits limits, bool hurry, UtcTime split) {
  Result<> written = on_disk([&] { guard_file(); });
  const auto is_old = [&] { return file_ && recording_.start < split; };
  while (written && (unwritten_ || prepare_piece(is_old() ? FileLimits{.length = {}} : limits, hurry))) {
    written = on_disk([&] { write_piece(unwritten_->piece); });
    if (!written) break;
    account(unwritten_->pictures, sched::Outcome::completed, unwritten_->since);
    unwritten_.reset();
    report_.problem.clear();
    report_.next_test_write.reset();
    report_.wrote = true;
    report_.written_until = std::max(report_.written_until, recording_.end);
  }
  if (!written) {
    report_.problem = "cannot write: " + written.error().message;
    report_.next_test_write = mono_now() + test_write_interval;
    // A full disk may have room soon. After any other failure, this file is not to be trusted.
    if (written.error().fault == Fault::too_large) return void(report_.disk_full = true);
    abandon_file();
  }
  if (is_old() && !buffer_.is_wanted()) buffer_.break_off();
  if (!buffer_.is_wanted() && report_.next_test_write && mono_now() >= *report_.next_test_write) test_disk();
}

/// With nothing to record, no write would show that the disk works again.
void FootageWriter::test_disk() {
  const auto path = catalog_.layout().root() / camera_ / "write-test";
  const Result<> written = on_disk([&] {
    create_directory(path.parent_path());
    const File file(path, O_WRONLY | O_CREAT | O_NOFOLLOW);
    std::filesystem::remove(path);
    file.append(0, std::string(test_write_bytes, 'x'));
  });
  report_.next_test_write = written ? std::nullopt : std::optional(mono_now() + test_write_interval);
  if (written) report_.problem.clear();
}

void FootageWriter::trim(MediaTime oldest) {
  const std::size_t lost = buffer_.trim(oldest);
  for (std::size_t count = 0; count < lost; ++count) ledger_.accept();
  if (lost > 0) ledger_.drop(sched::Dropped::evicted, lost);
  report_.lose(lost);
  if (!unwritten_ && !buffer_.may_continue()) close_file();
}

void FootageWriter::finish() {
  if (unwritten_) account(unwritten_->pictures, sched::Outcome::cancelled, unwritten_->since);
  unwritten_.reset();
  while (const auto cut = buffer_.cut()) {
    start_pictures(*cut);
    account(cut->video.size(), sched::Outcome::cancelled, mono_now());
  }
  close_file();
}

/// Writes to a file that has lost its name succeed, and come to nothing. Its bytes can still be read, and so are saved.
void FootageWriter::guard_file() {
  if (!file_) return;
  const bool whole = file_->size() >= recording_.bytes;
  if (whole && file_->is_named()) return;
  report_.tampered = mono_now();
  const auto path = catalog_.layout().unfiled(recording_);
  if (!whole || exists(symlink_status(path))) {
    log::error("camera \"{}\": {} was cut short or replaced while it was being written", recording_.camera,
               path.string());
    return abandon_file();
  }
  file_ = create_file(path, [&](const File& copy) {
    constexpr std::uint64_t step = 1 << 20;
    for (std::uint64_t at = 0; at < recording_.bytes; at += step) copy.append(at, file_->read(at, step));
  });
  catalog_.grow(recording_, file_);
  log::warning("camera \"{}\": {} was deleted while it was being written; it has been put back whole",
               recording_.camera, path.string());
}

bool FootageWriter::prepare_piece(FileLimits limits, bool hurry) {
  while (const auto cut = buffer_.cut(hurry)) {
    const MonoTime started = mono_now();
    start_pictures(*cut);
    auto piece = packer_.pack(*cut, to_utc(cut->video.front().decode_time), limits);
    if (piece) {
      unwritten_ = {std::move(*piece), cut->video.size(), started};
      return true;
    }
    if (piece.error().fault != Fault::cancelled) {
      report_.problem = piece.error().message;
      report_.next_test_write.reset();
    }
    account(cut->video.size(), sched::Outcome::failed, started);
    close_file();
  }
  return false;
}

void FootageWriter::write_piece(const Piece& piece) {
  if (piece.begins_file) {
    close_file();
    const auto path = catalog_.layout().unfiled(piece.recording);
    // Only a clock that was set back can bring a name round again.
    if (exists(catalog_.layout().filed(piece.recording)))
      throw std::system_error(std::make_error_code(std::errc::file_exists), path.string());
    file_ = create_file(path, [&](const File& file) { file.append(0, piece.bytes); });
  } else {
    file_->append(recording_.bytes, piece.bytes);
  }
  recording_ = piece.recording;
  catalog_.grow(recording_, file_);
}

void FootageWriter::start_pictures(const Cut& cut) {
  for (const media::Packet& packet : cut.video) {
    ledger_.accept();
    ledger_.start(mono_now() - packet.arrival);
  }
}

void FootageWriter::account(std::size_t pictures, sched::Outcome outcome, MonoTime since) {
  for (std::size_t count = 0; count < pictures; ++count) ledger_.finish(outcome, mono_now() - since);
  if (outcome != sched::Outcome::completed) report_.lose(pictures);
}

void FootageWriter::abandon_file() {
  if (unwritten_) account(unwritten_->pictures, sched::Outcome::failed, unwritten_->since);
  unwritten_.reset();
  packer_.abandon_file();
  close_file();
}

void FootageWriter::close_file() {
  if (std::exchange(file_, nullptr)) catalog_.close(recording_);
}

}  // namespace watchword::archive
