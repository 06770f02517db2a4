#include "server/routes/history/clip_body.hpp"

#include "base/log.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

constexpr std::uint64_t clip_piece_bytes = 256 << 10;

/// One reply's place in its clip. One piece is under way at a time.
struct ClipReader {
  const camera::Fleet& fleet;
  std::shared_ptr<const ServedClip> clip;
  ByteRange left;
  std::shared_ptr<int> slot;
  archive::MaskedClip::Piece part;

  bool needs_encoding() const {
    return clip->masked &&
           left.first >= std::max<std::uint64_t>(clip->masked->head().size(), part.offset + part.bytes.size());
  }

  Result<std::string> read() const {
    const std::uint64_t count = std::min(left.count, clip_piece_bytes);
    if (!clip->masked) return clip->recorded->read(left.first, count);
    return (part.bytes.empty() ? clip->masked->head() : part.bytes).substr(left.first - part.offset, count);
  }

  /// Empty after a failure, which breaks the connection.
  std::string take(Result<std::string> piece) {
    if (!clip->is_current(fleet)) return {};
    if (!piece) {
      log::warning("a clip of camera \"{}\" was broken off: {}", clip->camera, piece.error().message);
      return {};
    }
    left = {left.first + piece->size(), left.count - piece->size()};
    return std::move(*piece);
  }
};

Result<ServedClip> read_clip(const Records& records, const std::string& camera, TimeRange range,
                             archive::Clip::Listing* listing) {
  return archive::Clip::make(records.archive.catalog(), camera, range, listing).transform([&](archive::Clip recorded) {
    return ServedClip{camera, records.fleet.masks(camera, recorded.pictured()),
                      std::make_shared<const archive::Clip>(std::move(recorded))};
  });
}

Result<ServedClip> encoded_clip(const Records& records, const std::string& camera, TimeRange range, bool exact) {
  archive::Clip::Listing listing;
  return read_clip(records, camera, range, &listing).and_then([&](ServedClip clip) {
    // Reordered pictures that are decoded within the range may be shown after it.
    if (exact) listing.end = listing.start + clip.recorded->offset_of(range.to);
    return archive::MaskedClip::make(clip.recorded, std::move(listing), camera, vision::painter_of(clip.masks))
        .transform([&](archive::MaskedClip masked) {
          clip.masked = std::move(masked);
          return std::move(clip);
        });
  });
}

}  // namespace

Result<ServedClip> ServedClip::make(const Records& records, const std::string& camera, TimeRange range) {
  records.archive.flush(camera, range);
  // Only the clip tells which pictures it holds, and so whether their listing is needed.
  auto plain = read_clip(records, camera, range, nullptr);
  if (!plain || plain->masks.empty()) return plain;
  return encoded_clip(records, camera, range, false);
}

Result<ServedClip> ServedClip::make_exact(const Records& records, const std::string& camera, TimeRange range) {
  records.archive.flush(camera, range);
  return encoded_clip(records, camera, range, true);
}

Response ClipBodies::reply(const Request& request, const std::shared_ptr<const ServedClip>& clip) const {
  const std::string validator = field(request.headers, "if-range");
  const std::string tag = formatted("\"{}\"", clip->fingerprint());
  const auto part = validator.empty() || validator == tag
                        ? parse_byte_range(field(request.headers, "range"), clip->size())
                        : std::nullopt;
  if (part && part->count == 0) {
    Response refusal = error_reply(416, formatted("the clip has only {} bytes", clip->size()));
    refusal.headers["Content-Range"] = formatted("bytes */{}", clip->size());
    return refusal;
  }
  Response response{part ? 206 : 200, "video/mp4"};
  response.headers = {{"Accept-Ranges", "bytes"},
                      {"ETag", tag},
                      {"X-Clip-Start", format_rfc3339(clip->recorded->start())},
                      {"X-Clip-Duration", formatted("{:.3f}", to_seconds(clip->length()))}};
  if (part)
    response.headers["Content-Range"] =
        formatted("bytes {}-{}/{}", part->first, part->first + part->count - 1, clip->size());
  auto body = open(clip, part.value_or(ByteRange{0, clip->size()}));
  if (!body) return error_reply(body.error());
  response.long_body = std::move(*body);
  return response;
}

Result<LongBody> ClipBodies::open(std::shared_ptr<const ServedClip> clip, ByteRange range) const {
  const bool masked = clip->masked.has_value();
  if (masked && masked_bodies_.use_count() > most_masked)
    return fail(Fault::overloaded, "too many masked clips are being sent; try again soon");
  if (const Result<> admitted = masked ? masker_.admit() : Result<>(); !admitted)
    return std::unexpected(admitted.error());
  const auto reader = std::make_shared<ClipReader>(fleet_, std::move(clip), range, masked ? masked_bodies_ : nullptr);
  const auto next = [reader, &footage = footage_, &masker = masker_](std::function<void(std::string)> send) {
    if (!reader->needs_encoding())
      return footage.post([reader, send = std::move(send)]() noexcept { send(reader->take(reader->read())); });
    masker.post([reader, &masker, send = std::move(send)](const std::stop_token&) {
      auto part = reader->clip->masked->read_part(reader->left.first, masker);
      if (part) reader->part = std::move(*part);
      send(reader->take(part ? reader->read() : std::unexpected(part.error())));
      return part.has_value();
    });
  };
  return LongBody{range.count, next};
}

}  // namespace watchword::server
