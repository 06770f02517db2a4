#pragma once

#include <deque>

#include "archive/export/rendition.hpp"
#include "server/routes/evidence/export_texts.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {

/// Makes an export's ZIP front to back, in steps of bounded work and memory. One caller at a time.
class ExportStream {
 public:
  ExportStream(const Records& records, ExportOrder order);

  /// The next bytes, which may be none. After a failure it must not be called again.
  Result<std::string> step(const std::stop_token& stop);
  bool is_done() const { return done_; }

 private:
  /// A file that is still to be written.
  struct Task {
    ExportKind kind;
    std::size_t camera;
    std::span<const archive::Stretch> stretches;  ///< Those that have not been begun.
  };

  void plan_camera(std::size_t camera);
  Result<std::string> advance(const std::stop_token& stop);
  Result<std::string> begin_stretch();
  Result<std::string> begin_rendition(const archive::Stretch& stretch);
  Result<std::string> finish_video();
  Result<std::string> finish_archive();
  std::string begin_file(const ExportedFile& file, const std::string& name);
  std::string content(std::string bytes);
  std::string end_file();
  std::string text_file(const ExportedFile& file, const std::string& name, std::string text);
  const std::string& camera_id() const { return order_.cameras[tasks_.front().camera].id; }

  const Records records_;
  const ExportOrder order_;
  archive::ZipWriter zip_;
  std::deque<Task> tasks_;
  std::vector<ExportedFile> files_;
  bool done_ = false;

  // Of the video in hand.
  std::shared_ptr<const archive::Clip> clip_;
  std::vector<Polygon> masks_;
  std::uint64_t offset_ = 0;
  std::unique_ptr<archive::Rendition> rendition_;  ///< Null if it is copied.
};

}  // namespace watchword::server
