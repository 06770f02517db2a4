#include "archive/format/footage_file.hpp"

#include <zlib.h>

#include "archive/format/boxes.hpp"

namespace watchword::archive {
namespace {

constexpr std::string_view label_mark = "Watchword";
constexpr std::string_view index_mark = "WWIX";
constexpr int format_version = 1;

constexpr std::uint64_t seal_bytes = box_head_bytes + 4;
constexpr std::uint64_t index_tail_bytes = 12;

/// Bounds on what a damaged size can make us read.
constexpr std::uint64_t largest_header = 1 << 20;
constexpr std::uint64_t largest_part = 256 << 20;

std::string checksum(std::string_view bytes) {
  return big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(std::to_address(bytes.begin())), bytes.size()), 4);
}

std::string read_body(const File& file, std::uint64_t offset, std::string_view type, std::uint64_t most) {
  const std::string head = file.read(offset, box_head_bytes);
  Fields fields(head);
  const std::uint64_t bytes = fields.word() - box_head_bytes;
  if (fields.bytes(4) != type || bytes > most) throw Malformed();
  std::string body = file.read(offset + box_head_bytes, bytes);
  if (body.size() != bytes) throw Malformed();
  return body;
}

UtcTime read_time(Fields& fields) {
  const UtcTime time = from_epoch_ms(static_cast<std::int64_t>(fields.number(8)));
  if (time < store::all_time.from || time > store::all_time.to) throw Malformed();
  return time;
}

Footage read_header(const File& file) {
  Footage footage;
  const auto next = [&](std::string_view type) {
    std::string body = read_body(file, footage.bytes, type, largest_header);
    footage.bytes += box_head_bytes + body.size();
    return body;
  };
  next("ftyp");
  footage.tracks = read_tracks(next("moov"));
  footage.header_bytes = footage.bytes;
  const std::string label = next("free");
  Fields fields(label);
  if (fields.bytes(label_mark.size()) != label_mark || fields.number(1) != format_version) throw Malformed();
  footage.label.start = read_time(fields);
  footage.label.origin = read_time(fields);
  footage.label.camera = fields.rest();
  return footage;
}

void add_fragment(Footage& footage, Fragment fragment) {
  if (footage.tracks.size() <= sound_track && !fragment.samples[sound_track].empty()) throw Malformed();
  footage.bytes += sealed_bytes(fragment);
  footage.fragments.push_back(std::move(fragment));
}

/// The `moof` boxes in the index, and where it begins. Empty unless the file ends in a whole one.
std::optional<std::pair<std::string, std::uint64_t>> find_index(const File& file, std::uint64_t size) try {
  const std::string tail = file.read(size - index_tail_bytes, index_tail_bytes);
  Fields fields(tail);
  const std::string_view sum = fields.bytes(4);
  const std::uint64_t bytes = box_head_bytes + fields.word() + index_tail_bytes;
  if (fields.rest() != index_mark || bytes > size) return std::nullopt;
  std::string moofs = read_body(file, size - bytes, "free", largest_part);
  if (box_head_bytes + moofs.size() != bytes) return std::nullopt;
  moofs.resize(moofs.size() - index_tail_bytes);
  return checksum(moofs) == sum ? std::optional(std::pair(std::move(moofs), size - bytes)) : std::nullopt;
} catch (const Malformed&) {
  return std::nullopt;
}

void walk_fragments(const File& file, std::uint64_t end, Depth depth, Footage& footage) {
  while (footage.bytes < end) {
    Fragment fragment = read_fragment(read_body(file, footage.bytes, "moof", largest_header), footage.bytes);
    if (fragment.bytes > largest_part) throw Malformed();
    const std::string seal = read_body(file, fragment.offset + fragment.bytes, "free", seal_bytes);
    if (depth == Depth::checksums && checksum(file.read(fragment.offset, fragment.bytes)) != seal) throw Malformed();
    add_fragment(footage, std::move(fragment));
  }
}

}  // namespace

std::string labelled(std::string header, const Label& label) {
  header +=
      box("free", std::string(label_mark) + big_endian(format_version, 1) + big_endian(to_epoch_ms(label.start), 8) +
                      big_endian(to_epoch_ms(label.origin), 8) + label.camera);
  return header;
}

std::string sealed(std::string fragment) {
  fragment += box("free", checksum(fragment));
  return fragment;
}

store::Recording Footage::recording() const {
  const Duration end = time_of(video_track, fragments.back().end_tick());
  return {label.camera, label.start, UtcTime(std::chrono::floor<UtcTime::duration>(end)), bytes};
}

std::optional<Footage> read_footage(const File& file, Depth depth) {
  std::optional<Footage> footage;
  try {
    footage = read_header(file);
    if (depth == Depth::header) return footage;
    const std::uint64_t size = file.size();
    const auto index = find_index(file, size);
    if (index && depth == Depth::index) {
      for (const std::string_view moof : bodies_of(index->first, "moof"))
        add_fragment(*footage, read_fragment(moof, footage->bytes));
    } else {
      walk_fragments(file, index ? index->second : size, depth, *footage);
    }
    footage->indexed = index && footage->bytes == index->second;
    if (footage->indexed) footage->bytes = size;
    return footage;
  } catch (const Malformed&) {
    return footage;  // What came before the damage stands.
  }
}

std::vector<Fragment> find_sound_fragments(std::string_view bytes) {
  std::vector<Fragment> found;
  for (std::size_t type = bytes.find("moof", 4); type != std::string_view::npos; type = bytes.find("moof", type + 1)) {
    try {
      const std::size_t offset = type - 4;
      const std::uint32_t size = Fields(bytes.substr(offset)).word();
      if (size > largest_header) continue;
      Fragment fragment = read_fragment(Fields(bytes.substr(type + 4)).bytes(size - box_head_bytes), offset);
      Fields fields(bytes.substr(offset));
      const std::string_view whole = fields.bytes(fragment.bytes);
      const std::string_view seal = body_at(fields.bytes(seal_bytes), {"free"});
      if (seal == checksum(whole)) found.push_back(std::move(fragment));
    } catch (const Malformed&) {
      continue;
    }
  }
  return found;
}

std::uint64_t sealed_bytes(const Fragment& fragment) { return fragment.bytes + seal_bytes; }

void append_index(const File& file, Footage& footage) {
  std::string moofs;
  for (const Fragment& fragment : footage.fragments)
    moofs += box("moof", read_body(file, fragment.offset, "moof", largest_header));
  const std::string index = box("free", moofs + checksum(moofs) + big_endian(moofs.size(), 4).append(index_mark));
  file.append(footage.bytes, index);
  footage.bytes += index.size();
  footage.indexed = true;
}

}  // namespace watchword::archive
