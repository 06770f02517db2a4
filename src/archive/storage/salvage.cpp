#include "archive/storage/salvage.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "archive/format/boxes.hpp"
#include "media/decoder.hpp"
#include "media/still.hpp"

namespace watchword::archive {
namespace {

struct MovieHeader {
  std::string bytes;  ///< `ftyp` and `moov`.
  std::vector<Track> tracks;
};

std::string read_start_of(const std::filesystem::path& path, std::uint64_t most) {
  const File file(path, O_RDONLY);
  return file.read(0, std::min(file.size(), most));
}

/// No recording is nearly this long.
std::string read_for_salvage(const std::filesystem::path& path) { return read_start_of(path, 1 << 30); }

std::optional<MovieHeader> header_in(std::string_view bytes) try {
  Fields fields(bytes);
  for (int count = 0; count < 2; ++count) fields.bytes(fields.word() - 4);
  const std::string_view header = bytes.substr(0, bytes.size() - fields.rest().size());
  body_at(header, {"ftyp"});
  return MovieHeader{std::string(header), read_tracks(body_at(header, {"moov"}))};
} catch (const Malformed&) {
  return std::nullopt;
}

/// The file itself, and then the camera's others of that day, nearest first.
std::vector<std::filesystem::path> header_sources(const Layout& layout, const store::Recording& named,
                                                  const std::filesystem::path& file) {
  constexpr std::size_t most_tried = 8;
  std::multimap<UtcTime::duration, std::filesystem::path> nearest;
  std::error_code no_such_day;
  for (const auto& entry : std::filesystem::directory_iterator(layout.filed(named).parent_path(), no_such_day)) {
    if (const auto start = Layout::start_in(entry, ".mp4")) nearest.emplace(abs(*start - named.start), entry);
  }
  std::vector sources{file};
  for (auto each = nearest.begin(); each != nearest.end() && sources.size() < most_tried; ++each)
    sources.push_back(each->second);
  return sources;
}

bool fits(const MovieHeader& header, std::string_view bytes, const std::vector<std::vector<Fragment>>& runs) {
  const auto has_sound = [](const Fragment& fragment) { return !fragment.samples[sound_track].empty(); };
  if (header.tracks.size() <= sound_track &&
      std::ranges::any_of(runs, [&](const auto& run) { return std::ranges::any_of(run, has_sound); })) {
    return false;
  }
  const Sample& keyframe = runs[0][0].samples[video_track][0];
  const auto format = media::stored_format(header.bytes);
  if (!format || keyframe.offset > bytes.size()) return false;
  media::Packet packet = media::stored_packet(*format, bytes.substr(keyframe.offset, keyframe.bytes), {});
  packet.keyframe = true;
  media::Decoder decoder;
  const auto first = decoder.decode(packet);
  const auto rest = decoder.drain();
  return first && rest && !first->corrupt && !rest->corrupt && first->frames.size() + rest->frames.size() > 0;
}

/// Each begins with a keyframe, and has nothing left out.
std::vector<std::vector<Fragment>> playable_runs(std::string_view bytes) {
  std::vector<std::vector<Fragment>> runs;
  for (Fragment& fragment : find_sound_fragments(bytes)) {
    const bool follows =
        !runs.empty() && runs.back().back().offset + sealed_bytes(runs.back().back()) == fragment.offset;
    if (!follows && !fragment.samples[video_track].front().keyframe) continue;
    if (!follows) runs.emplace_back();
    runs.back().push_back(std::move(fragment));
  }
  return runs;
}

}  // namespace

bool has_sound_fragment(const std::filesystem::path& file) {
  return !find_sound_fragments(read_for_salvage(file)).empty();
}

Duration salvage(const Layout& layout, const store::Recording& named, const std::filesystem::path& file) {
  const std::string bytes = read_for_salvage(file);
  const auto runs = playable_runs(bytes);
  std::optional<MovieHeader> header;
  for (const auto& source : header_sources(layout, named, file)) {
    if (runs.empty()) break;
    header = header_in(on_disk([&] { return read_start_of(source, 1 << 20); }).value_or(""));
    if (header && fits(*header, bytes, runs)) break;
    header.reset();
  }
  const auto own = read_footage(File(file, O_RDONLY), Depth::header);
  // The first copy may need this file's name.
  const std::filesystem::path kept = file.string() + ".damaged";
  std::filesystem::rename(file, kept);
  if (!header) return {};

  // Tick zero is the first picture's time, or a moment before it where the sound began first.
  const bool labelled_well = is_same(own, named) && abs(own->label.origin - named.start) < std::chrono::minutes(1);
  const UtcTime origin = labelled_well ? own->label.origin : named.start;
  const Track& video = header->tracks[video_track];
  Duration saved{};
  std::vector<std::filesystem::path> copies;
  try {
    create_directory(layout.root() / named.camera);
    for (const std::vector<Fragment>& run : runs) {
      const UtcTime start = origin + std::chrono::round<UtcTime::duration>(video.time_of(run.front().first_tick()));
      const std::uint64_t from = run.front().offset;
      const auto path = layout.unfiled({named.camera, start});
      const File copy(path, O_WRONLY | O_CREAT | O_EXCL);
      copies.push_back(path);
      copy.append(0, labelled(header->bytes, {named.camera, start, origin}) +
                         bytes.substr(from, run.back().offset + sealed_bytes(run.back()) - from));
      copy.sync();
      saved += video.time_of(run.back().end_tick() - run.front().first_tick());
    }
  } catch (const std::system_error&) {
    for (std::error_code ignored; const auto& path : copies) std::filesystem::remove(path, ignored);
    std::filesystem::rename(kept, file);
    throw;
  }
  return saved;
}

}  // namespace watchword::archive
