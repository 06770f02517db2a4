#include "server/routes/evidence/export_stream.hpp"

#include "media/caption.hpp"
#include "server/routes/evidence/local_time.hpp"
#include "server/routes/history/clip_captions.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

constexpr std::uint64_t export_piece_bytes = 1 << 20;

std::string video_name(ExportKind kind, UtcTime start) {
  static constexpr std::array endings{".mp4", "-masked.mp4", "-timestamped.mp4", "-time-lapse.mp4"};
  return time_for_name(start) + endings.at(std::to_underlying(kind));
}

}  // namespace

ExportStream::ExportStream(const Records& records, ExportOrder order)
    : records_(records),
      order_(std::move(order)),
      zip_(order_.zone->to_local(std::chrono::floor<std::chrono::seconds>(order_.created))) {
  for (std::size_t camera = 0; camera < order_.cameras.size(); ++camera) plan_camera(camera);
  // What is only copied goes first, so it is least at risk of being pruned meanwhile.
  std::ranges::stable_sort(tasks_, {}, &Task::kind);
}

void ExportStream::plan_camera(std::size_t camera) {
  const std::span stretches(order_.cameras[camera].plan.stretches);
  for (std::size_t index = 0, first_alike = 0; index < stretches.size(); ++index) {
    tasks_.push_back({ExportKind::original, camera, stretches.subspan(index, 1)});
    if (order_.timestamps) tasks_.push_back({ExportKind::timestamped, camera, stretches.subspan(index, 1)});
    if (order_.time_lapse && (index + 1 == stretches.size() || stretches[index + 1].turned)) {
      tasks_.push_back({ExportKind::time_lapse, camera, stretches.subspan(first_alike, index + 1 - first_alike)});
      first_alike = index + 1;
    }
  }
  tasks_.push_back({ExportKind::transcript, camera, {}});
}

Result<std::string> ExportStream::step(const std::stop_token& stop) {
  return advance(stop).and_then([&](std::string bytes) -> Result<std::string> {
    if (clip_ && records_.fleet.masks(camera_id(), clip_->pictured()) != masks_)
      return fail(Fault::conflict, "the masks of camera \"{}\" have changed meanwhile", camera_id());
    return bytes;
  });
}

Result<std::string> ExportStream::advance(const std::stop_token& stop) {
  if (tasks_.empty()) return finish_archive();
  const Task task = tasks_.front();
  if (task.kind == ExportKind::transcript) {
    tasks_.pop_front();
    return export_transcript(records_.database, order_, task.camera).transform([&](std::string text) {
      return text_file({task.kind, task.camera, order_.range}, "transcript.txt", std::move(text));
    });
  }
  const auto counted = std::bind_front(&ExportStream::content, this);
  if (rendition_ && !rendition_->clip_is_done()) return rendition_->step(stop).transform(counted);
  if (clip_ && !rendition_ && offset_ < clip_->size())
    return clip_->read(std::exchange(offset_, offset_ + export_piece_bytes), export_piece_bytes).transform(counted);
  return task.stretches.empty() ? finish_video() : begin_stretch();
}

Result<std::string> ExportStream::begin_stretch() {
  Task& task = tasks_.front();
  const archive::Stretch& stretch = task.stretches.front();
  task.stretches = task.stretches.subspan(1);
  if (task.kind != ExportKind::original) return begin_rendition(stretch);

  auto clip = stretch.clip(records_.archive.catalog());
  if (!clip) return std::unexpected(clip.error());
  masks_ = records_.fleet.masks(camera_id(), clip->pictured());
  if (!masks_.empty()) {
    task.kind = ExportKind::masked;
    return begin_rendition(stretch);
  }
  clip_ = std::make_shared<archive::Clip>(std::move(*clip));
  offset_ = 0;
  ExportedFile file{task.kind, task.camera, {clip_->start(), stretch.range.to}};
  if (clip_->pictured().from < clip_->start()) file.lead_in = clip_->pictured().from;
  return begin_file(file, video_name(task.kind, clip_->start()));
}

Result<std::string> ExportStream::begin_rendition(const archive::Stretch& stretch) {
  const Task& task = tasks_.front();
  archive::Clip::Listing listing;
  auto clip = stretch.clip(records_.archive.catalog(), &listing);
  if (!clip) return std::unexpected(clip.error());
  clip_ = std::make_shared<archive::Clip>(std::move(*clip));
  masks_ = records_.fleet.masks(camera_id(), clip_->pictured());
  if (stretch.range.to == order_.range.to) listing.end = listing.start + clip_->offset_of(stretch.range.to);

  std::string header;
  if (!rendition_) {
    const int speed = task.kind == ExportKind::time_lapse ? order_.time_lapse.value_or(1) : 1;
    rendition_ = std::make_unique<archive::Rendition>(speed);
    header = begin_file({task.kind, task.camera, {clip_->start(), {}}}, video_name(task.kind, clip_->start()));
  }
  files_.back().range.to = stretch.range.to;
  files_.back().masked |= !masks_.empty();
  const auto draw = [this, timed = task.kind != ExportKind::masked](const media::Frame& frame, UtcTime time) {
    const media::Frame masked = vision::paint_out(frame, masks_);
    return timed ? media::with_caption(masked, LocalTime(time, *order_.zone).readable()) : masked;
  };
  return rendition_->begin_clip(clip_, std::move(listing), draw).transform([&](std::string head) {
    return header + content(std::move(head));
  });
}

Result<std::string> ExportStream::finish_video() {
  std::string bytes = rendition_ ? content(rendition_->finish()) : "";
  bytes += end_file();
  if (const ExportedFile video = files_.back(); video.kind <= ExportKind::masked) {
    auto captions = clip_captions(records_.database, camera_id(), video.range, *clip_);
    if (!captions) return captions;
    // Players pick up captions that are named like the video.
    if (captions->contains("-->")) {
      bytes += text_file({ExportKind::captions, video.camera, video.range},
                         std::filesystem::path(video.entry.name).stem().string() + ".vtt", std::move(*captions));
    }
  }
  rendition_.reset();
  clip_.reset();
  tasks_.pop_front();
  return bytes;
}

Result<std::string> ExportStream::finish_archive() {
  return export_manifest(records_.database, order_, files_).transform([&](const std::string& manifest) {
    std::string bytes;
    std::string sums;
    const auto add_sum = [&](const archive::ZipWriter::Entry& file) { sums += file.sha256 + "  " + file.name + '\n'; };
    const auto add_file = [&](const std::string& name, const std::string& text) {
      bytes += zip_.begin_file(name);
      bytes += content(text);
      bytes += zip_.end_file();
    };
    for (const ExportedFile& file : files_) add_sum(file.entry);
    add_file("manifest.json", manifest);
    add_sum(zip_.last_file());
    add_file("SHA256SUMS", sums);
    done_ = true;
    return bytes + zip_.finish();
  });
}

std::string ExportStream::begin_file(const ExportedFile& file, const std::string& name) {
  files_.push_back(file);
  return zip_.begin_file(export_folder(order_, file.camera) + '/' + name);
}

std::string ExportStream::content(std::string bytes) {
  zip_.add(bytes);
  return bytes;
}

std::string ExportStream::end_file() {
  std::string bytes = zip_.end_file();
  files_.back().entry = zip_.last_file();
  return bytes;
}

std::string ExportStream::text_file(const ExportedFile& file, const std::string& name, std::string text) {
  std::string bytes = begin_file(file, name);
  bytes += content(std::move(text));
  return bytes + end_file();
}

}  // namespace watchword::server
