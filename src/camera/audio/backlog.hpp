#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"

namespace watchword::audio {

/// How long sound waits for a camera that is gone from the settings to come back.
inline constexpr std::chrono::days absent_sound_life{7};

/// Notes since when the sound in `root` of any other camera has been without it, and deletes what is past its life.
void keep_sound_of(const std::filesystem::path& root, std::span<const std::string> cameras);

/// One camera's sound, from its decoding until its words are known. It is in memory until save() moves it to files,
/// which the next run takes up. Those leave as much room as they take. A position counts samples. One caller at a time.
class Backlog {
 public:
  using HasRoom = std::function<bool(std::uint64_t bytes)>;

  struct Piece {
    std::vector<float> samples;
    MediaTime time;
    std::int64_t position = 0;
    std::uint64_t packets = 0;  ///< Those of them that are taken for the first time.
    MonoTime since;
  };

  /// Reads what is saved. With an empty `root`, nothing is.
  Backlog(const std::filesystem::path& root, const std::string& camera, HasRoom has_room);

  /// One packet's samples, at speech_rate.
  void add(std::span<const float> samples, MediaTime time);

  /// The next few seconds at most, which stay until they are settled. A file that cannot be read is passed over.
  std::optional<Piece> take();

  /// The words up to here are known.
  void settle(std::int64_t position);

  /// What is taken and not settled is taken again.
  void rewind() { taken_ = settled_; }

  /// All but the last seconds, which may still grow, or else all.
  enum class Extent { whole_files, all };
  Result<> save(Extent extent);

  /// Drops the oldest sound that is not taken, until memory holds `bytes` and all lasts `length` at most. A file that
  /// goes makes way for one from memory. Gives the number of packets.
  std::optional<std::uint64_t> shrink_to(std::size_t bytes, Duration length);

  /// Deletes the files too. Gives the number of packets that were never taken.
  std::uint64_t clear();

  Duration untaken() const;
  std::int64_t settled() const { return settled_; }
  std::int64_t taken() const { return taken_; }

 private:
  /// Unbroken sound.
  struct Chunk {
    MediaTime time;
    std::int64_t position = 0;
    std::int64_t length = 0;
    std::vector<std::int16_t> samples;  ///< Empty once it has a file.
    std::string file;
    std::uint64_t packets = 0;
    MonoTime since;

    std::int64_t end() const { return position + length; }
  };

  Result<> write(Chunk& chunk);

  std::filesystem::path folder_;
  HasRoom has_room_;
  std::deque<Chunk> chunks_;
  std::int64_t settled_ = 0;
  std::int64_t taken_ = 0;
  std::int64_t added_ = 0;
  std::size_t bytes_in_memory_ = 0;
};

}  // namespace watchword::audio
