#pragma once

#include <condition_variable>
#include <variant>

#include "archive/packer.hpp"
#include "archive/shelf.hpp"
#include "archive/triggers.hpp"
#include "sched/ledger.hpp"

namespace watchword::archive {

struct RecorderStatus {
  Mode mode = Mode::manual;
  bool active = false;
  bool manual = false;
  std::string problem;

  bool operator==(const RecorderStatus&) const = default;
};

/// Records one camera. write() is for the archive's one writing thread. The rest is safe on any thread and, but for
/// set_manual(), never waits. Its ledger counts pictures.
class Recorder {
 public:
  /// Of packets that write() has not taken, as on a disk that hangs. Past it they are refused, which leaves a gap.
  static constexpr std::size_t max_inbox_bytes = std::size_t{32} << 20;

  /// `changed` is told of a new status.
  Recorder(std::string camera, const CameraSettings& settings, Shelf& shelf, std::function<void()> changed);

  void configure(const CameraSettings& settings);
  void add(const media::Packet& packet);
  void add(const media::SoundPacket& packet);
  void end_stream();
  void note(const store::Event& event);

  /// Starts or stops by hand, which outlasts a restart. Waits a moment for the status to follow.
  Result<> set_manual(bool wanted);

  /// Waits a moment for what is wanted up to `until` to be written, as far as it has come.
  void flush(UtcTime until);

  RecorderStatus status() const;
  sched::LedgerSnapshot ledger() const { return ledger_.snapshot(); }

  enum class Writing { idle, done, disk_full };

  /// Writes what is due. What the disk does not take is tried again at the next call.
  Writing write(FileLimits limits);

  /// After the stream's end and a last write(): counts what is still unwritten as cancelled, and closes the file.
  void finish();

 private:
  struct EndOfStream {};
  using Arrival = std::variant<media::Packet, media::SoundPacket, EndOfStream>;

  struct Unwritten {
    Piece piece;
    std::size_t pictures;
    MonoTime since;
  };

  MediaTime take_arrivals();
  bool prepare_piece(FileLimits limits);
  void write_piece(const Piece& piece);
  void account(std::size_t pictures, sched::Outcome outcome, MonoTime since);
  void close_file();
  void publish(bool active);

  const std::string camera_;
  Shelf& shelf_;
  const std::function<void()> changed_;
  sched::Ledger ledger_;

  mutable std::mutex mutex_;
  std::condition_variable published_;
  CameraSettings settings_;
  std::vector<Arrival> inbox_;
  std::size_t inbox_bytes_ = 0;
  bool streaming_ = false;
  Triggers triggers_;
  std::optional<Triggers::Span> asked_;
  std::optional<MediaTime> manual_since_;
  bool active_ = false;
  UtcTime written_until_;
  std::string shown_problem_;

  // The writing thread.
  Reel reel_;
  Packer packer_;
  std::optional<Unwritten> unwritten_;
  std::shared_ptr<const File> file_;
  store::Recording recording_;
  std::string problem_;
  std::size_t unreported_losses_ = 0;
};

}  // namespace watchword::archive
