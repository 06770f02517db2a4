#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "base/problem.hpp"
#include "camera/audio/backlog.hpp"
#include "config/settings/transcription.hpp"
#include "events/event.hpp"
#include "media/sound.hpp"
#include "sched/ledger.hpp"

namespace watchword::speech {
class Service;
}

namespace watchword::audio {

/// What all cameras' transcribers share. The functions are called on any thread, and must not wait.
struct Services {
  speech::Service* speech = nullptr;  ///< Null when it is turned off.
  std::function<void(events::Event)> event;
  std::function<void(const std::string& camera, const std::string& text, bool final)> caption;
  std::function<bool(const std::string& camera)> watched;  ///< Whether anyone would see a caption.
  std::function<void()> changed;                           ///< Told of a new problem().
  std::filesystem::path folder;                            ///< Where sound waits on disk.
  Backlog::HasRoom has_room;                               ///< In that folder. Optional.
};

/// Transcribes one camera, on a thread of its own while that is turned on. Sound waits for as long as the recogniser
/// is busy or missing: on disk if that is long, or if the server stops. One thread at a time calls configure(); the
/// rest is safe on any, and never waits. Its ledger counts packets.
class AudioTranscriber {
 public:
  /// Of sound that waits to be decoded, and again of that which the disk refuses. Past it the oldest goes.
  static constexpr std::size_t max_backlog_bytes = std::size_t{16} << 20;

  /// Of all sound that waits. Past it the oldest goes.
  static constexpr std::chrono::hours longest_backlog{24};

  AudioTranscriber(std::string camera, const config::Transcription& settings, const Services& services);

  /// Turning it off deletes the sound that waits.
  void configure(const config::Transcription& settings);

  /// The camera's video has come, or gone.
  void begin_stream();
  void end_stream();

  void add(const media::SoundPacket& packet);

  /// No more sound is taken. The last words are heard if there is time, and what is left is saved for the next run.
  void finish();

  /// The same, with no time for last words. It waits for the sound to be saved, and is for configure()'s thread.
  void stop();

  /// Whether words that are spoken now may be known only after half a minute or more.
  bool is_behind() const { return behind_; }

  /// Empty while transcribing is turned off; an empty text while all is well.
  std::optional<std::string> problem() const;

  Problems problems() const;

  sched::LedgerSnapshot ledger() const { return ledger_.snapshot(); }

 private:
  class Session;

  struct Waiting {
    media::SoundPacket packet;
    MonoTime since;
  };

  void run(const std::stop_token& stop, const config::Transcription& settings);
  void decode_arrivals();
  void store_backlog(bool all);
  void retry_after(const Error& failure);
  Problem diagnose() const;
  void report(Problem problem);

  const std::string camera_;
  const Services& services_;
  sched::Ledger ledger_;
  std::atomic<bool> behind_ = false;

  mutable std::mutex mutex_;
  config::Transcription settings_;
  std::deque<Waiting> arrivals_;
  std::size_t arrived_bytes_ = 0;
  std::optional<MonoTime> last_heard_;  ///< Or the stream's start. Empty without a stream.
  std::optional<MonoTime> last_lost_;
  std::optional<MonoTime> finishing_since_;
  Problem problem_;  ///< Its kind is empty while all is well.

  // The transcriber's thread, or configure() while there is none.
  Backlog backlog_;
  media::SoundDecoder decoder_;
  std::string decoding_fault_;
  std::string opening_fault_;
  std::string recognition_fault_;  ///< Until words are next heard, or the sound that failed is settled.
  std::string saving_fault_;
  std::int64_t failed_at_ = 0;     ///< How far the backlog was settled at the last failure.
  int failures_ = 0;               ///< In a row, there.
  std::int64_t failed_until_ = 0;  ///< How far it was taken then.

  std::jthread thread_;
};

}  // namespace watchword::audio
