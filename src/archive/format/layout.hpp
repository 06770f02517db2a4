#pragma once

#include <filesystem>
#include <optional>

#include "archive/format/footage_file.hpp"

namespace watchword::archive {

/// Where a recording's file lies, which also tells start-up what is left to do for it:
///
///     recordings/CAMERA/TIME.mp4       unfiled: it may have no row, and may be cut off
///     recordings/CAMERA/DAY/TIME.mp4   filed: it is whole, and has a row
///     recordings/CAMERA/TIME.gone      an empty marker: the file and its row are being removed
///     recordings/CAMERA/TIME.drop      an empty marker: it has yet to be removed from the second folder
///     recordings/CAMERA/FROM_TO.star   a copy of a star
///     recordings.second/CAMERA/DAY/TIME.mp4   moved: a filed one, unless `recordings` has it too
///
/// Its calls throw std::system_error.
class Layout {
 public:
  explicit Layout(const std::filesystem::path& data) : root_((data.empty() ? "." : data) / "recordings") {}

  static constexpr std::string_view star_extension = ".star";
  static constexpr std::string_view drop_extension = ".drop";

  const std::filesystem::path& root() const { return root_; }

  // In the data folder, which is there even when the recordings are not.
  std::filesystem::path data() const { return root_.parent_path(); }
  std::filesystem::path volume_note() const { return data() / "recordings.id"; }
  std::filesystem::path pruning_note() const { return data() / "pruning.json"; }

  /// A link to the second folder, once there has been one. What lies behind it may be away, or hang.
  std::filesystem::path second() const { return data() / "recordings.second"; }
  bool has_second() const;
  /// Fails while it is away.
  Result<> verify_second() const;
  std::filesystem::path moved(const store::Recording& recording) const;
  std::filesystem::path drop_marker(const store::Recording& recording) const;
  bool is_in_first(const store::Recording& recording) const;

  std::filesystem::path unfiled(const store::Recording& recording) const;
  std::filesystem::path filed(const store::Recording& recording) const;
  std::filesystem::path marker(const store::Recording& recording) const;

  /// An empty file that is there while a recording that was started by hand should go on.
  std::filesystem::path manual_marker(const std::string& camera) const { return root_ / camera / "manual"; }

  /// The start that a file's name tells, if it is spelled as ours are and has this extension.
  static std::optional<UtcTime> start_in(const std::filesystem::path& file, std::string_view extension);

  std::vector<std::string> cameras() const { return cameras_in(root_); }
  static std::vector<std::string> cameras_in(const std::filesystem::path& folder);

  /// Wherever it lies now.
  File open(const store::Recording& recording, bool writable = false) const;

  /// Moves it from unfiled to filed.
  void file(const store::Recording& recording) const;

  /// Deletes its file in the first folder, unless something else has taken its place.
  void remove(const store::Recording& recording) const;

 private:
  std::filesystem::path root_;
};

/// Whether `footage` is the recording that a row or a file's name speaks of.
bool is_same(const std::optional<Footage>& footage, const store::Recording& recording);

}  // namespace watchword::archive
