#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "hearing/settings.hpp"
#include "media/packet.hpp"
#include "sched/ledger.hpp"
#include "store/event.hpp"

namespace watchword::speech {
class Service;
}

namespace watchword::hearing {

/// What all cameras' ears share. The functions are called on any thread, and must not wait.
struct Services {
  speech::Service* speech = nullptr;  ///< Null when it is turned off.
  std::function<void(store::Event)> event;
  std::function<void(const std::string& camera, const std::string& text, bool final)> caption;
  std::function<bool(const std::string& camera)> watched;  ///< Whether anyone would see a caption.
  std::function<void()> changed;                           ///< Told of a new problem().
};

/// Transcribes one camera, on a thread of its own while that is turned on. Sound waits here, still compressed, for as
/// long as the recogniser is busy or missing. One thread at a time calls configure(); the rest is safe on any, and
/// never waits. Its ledger counts packets.
class Ear {
 public:
  /// About ten minutes of a camera's sound. Past it the oldest goes.
  static constexpr std::size_t max_backlog_bytes = std::size_t{16} << 20;

  Ear(std::string camera, const Settings& settings, const Services& services);

  void configure(const Settings& settings);

  /// The camera's video has come, or gone.
  void begin_stream();
  void end_stream();

  void add(const media::SoundPacket& packet);

  /// Hands over what waits, so that the last words can still be heard. No more sound is taken.
  void finish();

  /// Empty while transcribing is turned off; an empty text while all is well.
  std::optional<std::string> problem() const;

  sched::LedgerSnapshot ledger() const { return ledger_.snapshot(); }

 private:
  class Session;

  struct Waiting {
    media::SoundPacket packet;
    MonoTime since;
  };

  void run(const std::stop_token& stop, const std::string& language);
  std::vector<Waiting> take(Duration most);
  void report(std::string problem);

  const std::string camera_;
  const Services& services_;
  sched::Ledger ledger_;

  mutable std::mutex mutex_;
  Settings settings_;
  std::deque<Waiting> backlog_;
  std::size_t backlog_bytes_ = 0;
  std::optional<MonoTime> last_heard_;  ///< Or the stream's start. Empty without a stream.
  std::optional<MonoTime> last_lost_;
  bool finishing_ = false;
  std::string problem_;

  std::jthread thread_;
};

}  // namespace watchword::hearing
