#pragma once

#include "archive/clips/masked_clip.hpp"
#include "server/http/byte_range.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {

/// A clip as clients get it: as it was recorded, or masked if any of its pictures has a mask.
struct ServedClip {
  std::string camera;
  std::vector<Polygon> masks;
  std::shared_ptr<const archive::Clip> recorded;
  std::optional<archive::MaskedClip> masked;

  static Result<ServedClip> make(const Records& records, const std::string& camera, TimeRange range);

  /// Always encoded again, so that it holds nothing from before or after the range, and any browser plays it.
  static Result<ServedClip> make_exact(const Records& records, const std::string& camera, TimeRange range);

  /// False once the masks have changed. No more of it may be sent then.
  bool is_current(const camera::Fleet& fleet) const { return fleet.masks(camera, recorded->pictured()) == masks; }

  Duration length() const { return masked ? masked->length() : recorded->length(); }
  std::uint64_t size() const { return masked ? masked->size() : recorded->size(); }
  const std::string& fingerprint() const { return masked ? masked->fingerprint() : recorded->fingerprint(); }
  std::size_t memory_bytes() const { return recorded->memory_bytes() + (masked ? masked->memory_bytes() : 0); }
};

/// Makes the bodies of replies from clips, a piece at a time, as each client takes them. Safe on any thread.
class ClipBodies {
 public:
  /// Each holds one part of its clip.
  static constexpr long most_masked = 64;

  ClipBodies(const camera::Fleet& fleet, sched::Executor& footage, archive::Masker& masker)
      : fleet_(fleet), footage_(footage), masker_(masker) {}

  /// The clip, or the bytes of it that the request asks for. Only a refusal has no long body.
  Response reply(const Request& request, const std::shared_ptr<const ServedClip>& clip) const;

 private:
  Result<LongBody> open(std::shared_ptr<const ServedClip> clip, ByteRange range) const;

  const camera::Fleet& fleet_;
  sched::Executor& footage_;
  archive::Masker& masker_;
  const std::shared_ptr<int> masked_bodies_ = std::make_shared<int>();  ///< Counted by those who share it.
};

}  // namespace watchword::server
