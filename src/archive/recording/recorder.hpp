#pragma once

#include <condition_variable>
#include <list>
#include <variant>

#include "archive/recording/footage_writer.hpp"
#include "archive/recording/triggers.hpp"
#include "base/problem.hpp"

namespace watchword::archive {

struct RecorderStatus {
  config::RecordMode mode = config::RecordMode::events;
  bool active = false;
  bool manual = false;
  std::string problem;

  bool operator==(const RecorderStatus&) const = default;
};

/// Records one camera. write() is for the archive's one writing thread. The rest is safe on any thread and, but for
/// set_manual() and flush(), never waits. Its ledger counts pictures.
class Recorder {
 public:
  /// Of packets that write() has not taken, as on a disk that hangs. Past it they are refused, which leaves a gap.
  static constexpr std::size_t max_inbox_bytes = std::size_t{32} << 20;

  /// `changed` is told of a new status.
  Recorder(std::string camera, const config::Recording& settings, Catalog& catalog, std::function<void()> changed);

  void configure(const config::Recording& settings);
  void add(const media::Packet& packet);
  void add(const media::SoundPacket& packet);
  void end_stream();
  void note(const events::Event& event);

  /// Transcription is behind, so its events will come after their pictures have left memory. If they are triggers, all
  /// that is held is recorded. Call it for as long as that lasts.
  void expect_late_speech();

  /// Starts or stops by hand, which outlasts a restart. Waits a moment for the status to follow.
  Result<> set_manual(bool wanted);

  /// Waits a moment for what is wanted up to `until` to be written, as far as it has come.
  void flush(UtcTime until);

  /// Ends the files in hand as soon as it can. Recording goes on in new ones.
  void end_files();

  RecorderStatus status() const;

  /// Why nothing can be written now, if that is so.
  std::string failure() const;

  /// Of the last minute: pictures that were lost, and files that were tampered with. And sound that is left out.
  Problems lesser_problems() const;

  sched::LedgerSnapshot ledger() const { return ledger_.snapshot(); }

  enum class Writing { idle, done, disk_full };

  /// Writes what is due. What the disk does not take is tried again at the next call.
  Writing write(FileLimits limits);

  /// After the stream's end and a last write(): counts what is still unwritten as cancelled, and closes the file.
  void finish();

 private:
  struct EndOfStream {};
  using Arrival = std::variant<media::Packet, media::SoundPacket, EndOfStream>;

  /// Of stretches that wait for late events. Past it the oldest is given up.
  static constexpr std::size_t most_skipped = 32;

  /// What one write() is to do.
  struct Round {
    MediaTime oldest;  ///< Packets before it are not needed unless they are wanted.
    bool hurry = false;
    UtcTime split;
    std::uint64_t number = 0;
  };

  void ask(Triggers::Span span);  ///< Needs the lock.
  Round take_arrivals();
  void read_manual_marker();
  void write_skipped(FileLimits limits, const Round& round);
  void publish(const Round& round, const Result<>& available);

  const std::string camera_;
  Catalog& catalog_;
  const std::function<void()> changed_;
  sched::Ledger ledger_;

  mutable std::mutex mutex_;
  std::condition_variable published_;
  config::Recording settings_;
  std::vector<Arrival> inbox_;
  std::size_t inbox_bytes_ = 0;
  bool streaming_ = false;
  Triggers triggers_;
  std::optional<Triggers::Span> asked_;
  std::optional<MediaTime> manual_since_;
  UtcTime split_;
  int flushes_ = 0;  ///< That wait.
  std::uint64_t rounds_begun_ = 0;
  std::uint64_t rounds_ended_ = 0;
  std::optional<MonoTime> refused_;
  bool active_ = false;
  WritingReport shown_;
  std::string shown_sound_problem_;

  // The writing thread.
  WritingReport report_;
  FootageWriter writer_;
  std::list<FootageWriter> skipped_;
  bool marker_is_read_ = false;
};

}  // namespace watchword::archive
