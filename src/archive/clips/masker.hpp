#pragma once

#include <list>
#include <mutex>

#include "archive/clips/picture_run.hpp"
#include "media/painter.hpp"
#include "sched/lane.hpp"
#include "sched/ledger.hpp"

namespace watchword::archive {

/// Paints masks on recorded pictures and encodes them again, on workers of its own. It keeps the latest results in
/// memory, so that viewers of the same footage share one encoding. Safe on any thread.
class Masker {
 public:
  static constexpr std::size_t most_kept_bytes = std::size_t{64} << 20;
  static constexpr std::uint64_t most_waiting = 128;

  /// A sample for each time of a run. The first is a keyframe.
  using Samples = std::vector<std::string>;

  /// What to make of one camera's pictures.
  struct Order {
    std::string camera;
    media::Painter painter;
    media::PictureFormat format;
  };

  Masker(int threads, std::shared_ptr<sched::Ledger> ledger);

  /// The jobs that wait still run, and find the stop requested.
  ~Masker() { closing_.request_stop(); }

  /// Refuses while too many jobs wait. Ask before taking on a new request.
  Result<> admit();

  /// Runs a job on a worker. The job tells whether it succeeded.
  void post(std::move_only_function<bool(const std::stop_token&)> job);

  /// For a job. The same arguments always give the same bytes, of which there are at most budget().
  Result<std::shared_ptr<const Samples>> encode(const Order& order, const PictureList& list, const PictureRun& run,
                                                const ReadBytes& read);

  /// Known without decoding, so that a clip can tell its length and serve ranges before any of it is encoded.
  static std::uint64_t budget(const media::PictureFormat& format, const PictureList& list, const PictureRun& run);

  /// How MP4 describes the samples.
  static Result<Track> track_for(const media::PictureFormat& format);

 private:
  struct Entry {
    std::string key;
    std::uint64_t bytes = 0;
    std::mutex making;
    std::shared_ptr<const Samples> samples;
  };

  std::shared_ptr<Entry> entry_for(const std::string& key, std::uint64_t bytes);

  const std::shared_ptr<sched::Ledger> ledger_;
  std::stop_source closing_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;  ///< Newest first.
  std::uint64_t kept_bytes_ = 0;
  sched::Lane lane_;
};

}  // namespace watchword::archive
