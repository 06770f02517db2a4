// A visit's preview: a strip of frames from its footage.
#include <list>

#include "archive/changes/picture_reader.hpp"
#include "archive/changes/spans.hpp"
#include "media/convert.hpp"
#include "server/routes/history/past_pictures.hpp"
#include "server/routes/review/decoding_jobs.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

constexpr int preview_frames = 8;
constexpr int preview_frame_width = 320;

/// Each is centred in a cell of the first one's shape. The last stands in for any that are missing.
std::string strip_of(const std::vector<media::Image>& frames) {
  const media::Size cell{preview_frame_width, frames.front().size.height};
  media::Image strip{{cell.width * preview_frames, cell.height}};
  strip.rgb.resize(std::size_t{3} * strip.size.width * cell.height);
  for (int index = 0; index < preview_frames; ++index) {
    const media::Image& frame = frames[std::min<std::size_t>(index, frames.size() - 1)];
    const int left = index * cell.width + (cell.width - frame.size.width) / 2;
    const int top = (cell.height - frame.size.height) / 2;
    for (std::ptrdiff_t row = 0; row < frame.size.height; ++row) {
      std::copy_n(frame.rgb.begin() + 3 * row * frame.size.width, 3 * frame.size.width,
                  strip.rgb.begin() + 3 * ((top + row) * strip.size.width + left));
    }
  }
  constexpr int quality = 70;
  return media::encode_jpeg(strip, quality);
}

class Previews {
 public:
  Previews(const Records& records, std::shared_ptr<sched::Ledger> ledger)
      : records_(records), jobs_("previews", 1, 64, "previews", std::move(ledger)) {}

  void send(const Call& call, std::int64_t id) {
    const auto visit = visible_visit(records_, call, id);
    if (!visit) return call.exchange->respond(error_reply(visit.error()));
    // A doorbell's visit may have no length.
    const TimeRange range{visit->start, std::max(visit->end, visit->start + std::chrono::seconds(1))};
    const auto coverage = archive::find_coverage(records_.archive.catalog(), visit->camera, range);
    if (!coverage) return call.exchange->respond(error_reply(coverage.error()));
    // All that a strip is made of, so that neither a new mask nor a deletion leaves an old one in use.
    const std::string key =
        formatted("{} {} {} {}", id, to_epoch_ms(range.to), archive::length_of(coverage->spans).count(),
                  painter_for(visit->camera, range).name);
    if (auto kept = find(key)) return call.exchange->respond({200, "image/jpeg", std::move(*kept)});
    jobs_.post_picture(call.exchange, [this, camera = visit->camera, range, key](const std::stop_token& stop) {
      Result<std::string> jpeg = make(camera, range, stop);
      if (jpeg) keep(key, *jpeg);
      return jpeg;
    });
  }

 private:
  static constexpr std::size_t most_kept_bytes = std::size_t{8} << 20;

  /// A keyframe may lie a little outside the visit.
  static UtcTime::duration slack_for(TimeRange range) { return (range.to - range.from) / (2 * preview_frames); }

  media::Painter painter_for(const std::string& camera, TimeRange range) const {
    const auto margin = slack_for(range) + std::chrono::seconds(1);
    return vision::painter_of(records_.fleet.masks(camera, {range.from - margin, range.to + margin}));
  }

  Result<std::string> make(const std::string& camera, TimeRange range, const std::stop_token& stop) const {
    records_.archive.flush(camera, range);
    auto reader = archive::PictureReader::open(records_.archive.catalog(), camera, range);
    if (!reader) return std::unexpected(reader.error());
    const std::vector<TimeRange> spans = archive::spans_within(reader->spans(), range);
    const auto part = archive::length_of(spans) / preview_frames;
    std::array<UtcTime, preview_frames> times;
    for (int index = 0; index < preview_frames; ++index)
      times[index] = archive::time_into(spans, part * index + part / 2);

    std::vector<media::Image> frames;
    const auto add = [&](const archive::PictureReader::Picture& picture) {
      const media::Frame frame =
          painter_for(camera, {std::min(range.from, picture.time), range.to}).paint(picture.frame);
      const int tallest = frames.empty() ? 2 * preview_frame_width : frames.front().size.height;
      const auto [width, height] = frame.size();
      const media::Size filling{preview_frame_width, std::max(1, preview_frame_width * height / width)};
      frames.push_back(media::to_image(frame, frame.bounds(), media::fit_within(filling, {filling.width, tallest})));
    };
    if (const Result<> read = reader->read(times, part / 2, add, stop); !read) return std::unexpected(read.error());
    if (frames.empty()) return archive::no_footage(camera, range);
    return strip_of(frames);
  }

  std::optional<std::string> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(kept_, key, &Kept::key);
    if (found == kept_.end()) return std::nullopt;
    kept_.splice(kept_.begin(), kept_, found);
    return found->jpeg;
  }

  void keep(const std::string& key, const std::string& jpeg) {
    const std::scoped_lock lock(mutex_);
    kept_.push_front({key, jpeg});
    for (kept_bytes_ += jpeg.size(); kept_bytes_ > most_kept_bytes; kept_.pop_back())
      kept_bytes_ -= kept_.back().jpeg.size();
  }

  struct Kept {
    std::string key;
    std::string jpeg;
  };

  const Records records_;
  std::mutex mutex_;
  std::list<Kept> kept_;  ///< The last used first.
  std::size_t kept_bytes_ = 0;
  DecodingJobs jobs_;
};

void read_previewed_visit(Input& in, std::int64_t& id) { in.read(Place::path, "id", id); }

}  // namespace

void add_preview_route(Router& router, const Records& records, std::shared_ptr<sched::Ledger> ledger) {
  router.add({"GET", "/api/v1/visits/{id}/preview.jpg", Right::login, On::database, "getVisitPreview",
              "Eight frames of a visit, side by side and each 320 pixels wide; 404 without footage"},
             read_previewed_visit,
             std::bind_front(&Previews::send, std::make_shared<Previews>(records, std::move(ledger))),
             bytes_of("image/jpeg"));
}

}  // namespace watchword::server
