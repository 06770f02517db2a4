#include "camera/audio/backlog.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <set>

#include "base/disk_budget.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "media/pcm_format.hpp"

namespace watchword::audio {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t longest_chunk = 5 * media::speech_rate;
constexpr Duration largest_slip = std::chrono::milliseconds(60);
constexpr float full_scale = 32'768;

/// An empty file among a camera's sound, made when the camera was first missed.
constexpr std::string_view absence_marker = "absent";

Duration playing_time(std::int64_t samples) { return Duration(samples * 1'000'000 / media::speech_rate); }

/// A camera's id may hold anything.
std::string folder_name(const std::string& camera) { return sha256(camera).substr(0, 16); }

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> paths;
  for (fs::directory_iterator entry(folder, ignored); entry != fs::directory_iterator(); entry.increment(ignored))
    paths.push_back(entry->path());
  std::ranges::sort(paths);
  return paths;
}

/// A file holds 16-bit samples, and is named for the time of its first, in milliseconds since 1970.
Result<std::string> write_sound(const fs::path& folder, MediaTime time, std::span<const std::int16_t> samples) {
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  std::int64_t start = to_epoch_ms(to_utc(time));
  const auto name = [&] { return formatted("{:015}.pcm", start); };
  while (fs::exists(folder / name(), error)) ++start;
  std::ofstream file(folder / name(), std::ios::binary);
  file.write(reinterpret_cast<const char*>(samples.data()), static_cast<std::streamsize>(samples.size_bytes()));
  file.close();
  if (file) return name();
  const std::string cause = std::generic_category().message(errno);
  fs::remove(folder / name(), error);
  return fail(Fault::unavailable, "cannot write to {}: {}", folder.string(), cause);
}

std::vector<std::int16_t> read_sound(const fs::path& path, std::int64_t length) {
  std::vector<std::int16_t> samples(length);
  if (std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(samples.data()), length * 2)) return samples;
  log::error("cannot read {}, so its sound is not transcribed", path.string());
  return {};
}

std::uint64_t sound_bytes_in(const fs::path& folder) {
  std::uint64_t bytes = 0;
  for (std::error_code error; const fs::path& path : entries_of(folder)) {
    const std::uint64_t size = fs::file_size(path, error);
    bytes += error ? 0 : size;
  }
  return bytes;
}

void delete_sound(const fs::path& folder, std::string_view reason) {
  const std::uint64_t bytes = sound_bytes_in(folder);
  std::error_code error;
  fs::remove_all(folder, error);
  if (bytes > 0 && !error)
    log::warning("deleted {} of sound in {} that was never transcribed, because {}", spell_bytes(bytes),
                 folder.string(), reason);
}

}  // namespace

void keep_sound_of(const fs::path& root, std::span<const std::string> cameras) {
  std::set<std::string> kept;
  for (const std::string& camera : cameras) kept.insert(folder_name(camera));
  for (const fs::path& folder : entries_of(root)) {
    if (kept.contains(folder.filename())) continue;
    std::error_code unmarked;
    const auto since = fs::last_write_time(folder / absence_marker, unmarked);
    if (unmarked ? sound_bytes_in(folder) == 0 : fs::file_time_type::clock::now() - since > absent_sound_life) {
      delete_sound(folder, "its camera has not come back");
    } else if (unmarked && std::ofstream(folder / absence_marker)) {
      log::info("the sound in {} waits {} days for its camera to come back", folder.string(),
                absent_sound_life.count());
    }
  }
}

Backlog::Backlog(const fs::path& root, const std::string& camera, HasRoom has_room)
    : folder_(root.empty() ? root : root / folder_name(camera)), has_room_(std::move(has_room)) {
  if (std::error_code ignored; !folder_.empty()) fs::remove(folder_ / absence_marker, ignored);
  const MediaTime now = to_media_time(mono_now());
  const UtcTime utc = to_utc(now);
  for (const fs::path& path : entries_of(folder_)) {
    const std::string name = path.filename();
    std::int64_t start = 0;
    std::error_code error;
    const auto length = static_cast<std::int64_t>(fs::file_size(path, error) / 2);
    const char* suffix = std::from_chars(name.data(), name.data() + name.size(), start).ptr;
    if (error || std::string_view(suffix) != ".pcm" || name.size() != 19 || length > 16 * longest_chunk) continue;
    if (length == 0) {
      fs::remove(path, error);
      continue;
    }
    chunks_.push_back({now + (from_epoch_ms(start) - utc), added_, length, {}, name, 0, mono_now()});
    added_ += length;
  }
}

void Backlog::add(std::span<const float> samples, MediaTime time) {
  const Chunk* last = chunks_.empty() ? nullptr : &chunks_.back();
  if (last == nullptr || !last->file.empty() || last->end() != added_ || last->length >= longest_chunk ||
      std::chrono::abs(time - last->time - playing_time(last->length)) > largest_slip) {
    chunks_.push_back({.time = time, .position = added_});
  }
  Chunk& chunk = chunks_.back();
  for (const float sample : samples)
    chunk.samples.push_back(static_cast<std::int16_t>(std::clamp(sample * full_scale, -full_scale, full_scale - 1)));
  if (chunk.packets++ == 0) chunk.since = mono_now();
  chunk.length += std::ssize(samples);
  added_ += std::ssize(samples);
  bytes_in_memory_ += samples.size() * 2;
}

std::optional<Backlog::Piece> Backlog::take() {
  const auto chunk = std::ranges::upper_bound(chunks_, taken_, {}, &Chunk::end);
  if (chunk == chunks_.end()) {
    taken_ = added_;
    return std::nullopt;
  }
  const std::int64_t skipped = std::max<std::int64_t>(taken_ - chunk->position, 0);
  Piece piece{.time = chunk->time + playing_time(skipped),
              .position = chunk->position + skipped,
              .packets = std::exchange(chunk->packets, 0),
              .since = chunk->since};
  const auto saved =
      chunk->file.empty() ? std::vector<std::int16_t>() : read_sound(folder_ / chunk->file, chunk->length);
  for (const std::int16_t sample : (chunk->file.empty() ? chunk->samples : saved) | std::views::drop(skipped))
    piece.samples.push_back(sample / full_scale);
  taken_ = chunk->end();
  return piece;
}

void Backlog::settle(std::int64_t position) {
  settled_ = std::max(settled_, std::min(position, taken_));
  for (std::error_code ignored; !chunks_.empty() && chunks_.front().end() <= settled_; chunks_.pop_front()) {
    bytes_in_memory_ -= chunks_.front().samples.size() * 2;
    if (!chunks_.front().file.empty()) fs::remove(folder_ / chunks_.front().file, ignored);
  }
}

Result<> Backlog::save(Extent extent) {
  if (chunks_.empty()) return {};
  if (folder_.empty()) return fail(Fault::unavailable, "there is no folder for it");
  std::uint64_t bytes = 0;
  for (Chunk& chunk : chunks_ | std::views::take(chunks_.size() - (extent == Extent::all ? 0 : 1))) {
    bytes += chunk.length * 2;
    if (!chunk.file.empty() && (settled_ <= chunk.position || extent != Extent::all)) continue;
    // Asking for what is saved already too leaves as much again to uploads.
    if (has_room_ && !has_room_(bytes)) return fail(Fault::unavailable, "the disk has no room for it");
    if (Result<> written = write(chunk); !written) return written;
  }
  return {};
}

Result<> Backlog::write(Chunk& chunk) {
  // What is settled must not be heard again by the next run.
  const std::int64_t known = std::max<std::int64_t>(settled_ - chunk.position, 0);
  const auto samples = chunk.file.empty() ? chunk.samples : read_sound(folder_ / chunk.file, chunk.length);
  if (samples.empty()) return {};
  const MediaTime time = chunk.time + playing_time(known);
  return write_sound(folder_, time, std::span(samples).subspan(known)).transform([&](const std::string& name) {
    if (std::error_code ignored; !chunk.file.empty()) fs::remove(folder_ / chunk.file, ignored);
    bytes_in_memory_ -= chunk.samples.size() * 2;
    chunk = {time, chunk.position + known, chunk.length - known, {}, name, chunk.packets, chunk.since};
  });
}

std::optional<std::uint64_t> Backlog::shrink_to(std::size_t bytes, Duration length) {
  std::optional<std::uint64_t> packets;
  const auto untaken = [&] { return std::ranges::lower_bound(chunks_, taken_, {}, &Chunk::position); };
  const auto in_memory = [&] {
    return std::find_if(untaken(), chunks_.end(), [](const Chunk& chunk) { return chunk.file.empty(); });
  };
  const auto drop = [&](const std::deque<Chunk>::iterator& chunk) {
    packets = packets.value_or(0) + chunk->packets;
    bytes_in_memory_ -= chunk->samples.size() * 2;
    if (std::error_code ignored; !chunk->file.empty()) fs::remove(folder_ / chunk->file, ignored);
    chunks_.erase(chunk);
  };
  while (untaken() != chunks_.end() && playing_time(added_ - untaken()->position) > length) drop(untaken());
  while (bytes_in_memory_ > bytes && in_memory() != chunks_.end()) {
    const bool makes_way = !untaken()->file.empty();
    drop(untaken());
    if (makes_way && !write(*in_memory())) drop(in_memory());
  }
  return packets;
}

std::uint64_t Backlog::clear() {
  std::uint64_t packets = 0;
  for (const Chunk& chunk : std::exchange(chunks_, {})) packets += chunk.packets;
  settled_ = taken_ = added_;
  bytes_in_memory_ = 0;
  if (!folder_.empty()) delete_sound(folder_, "its camera's transcription is turned off");
  return packets;
}

Duration Backlog::untaken() const { return playing_time(added_ - taken_); }

}  // namespace watchword::audio
