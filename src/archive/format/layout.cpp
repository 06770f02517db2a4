#include "archive/format/layout.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace watchword::archive {
namespace {

namespace fs = std::filesystem;

/// Without colons, which other systems do not take in a name.
std::string stem_for(UtcTime start) {
  std::string stem = format_rfc3339(start);
  std::ranges::replace(stem, ':', '-');
  return stem;
}

}  // namespace

fs::path Layout::unfiled(const store::Recording& recording) const {
  return root_ / recording.camera / (stem_for(recording.start) + ".mp4");
}

fs::path Layout::filed(const store::Recording& recording) const {
  const std::string stem = stem_for(recording.start);
  return root_ / recording.camera / stem.substr(0, stem.find('T')) / (stem + ".mp4");
}

fs::path Layout::marker(const store::Recording& recording) const {
  return unfiled(recording).replace_extension(".gone");
}

bool Layout::has_second() const {
  std::error_code absent;
  return is_symlink(second(), absent);
}

Result<> Layout::verify_second() const {
  std::error_code error;
  if (!has_second()) return {};
  const std::string target = read_symlink(second(), error);
  if (!is_directory(second(), error))
    return fail(Fault::unavailable, "{} is not there; mount its disk or share", target);
  if (equivalent(second(), root_, error)) return fail(Fault::conflict, "{} is the first folder itself", target);
  return {};
}

fs::path Layout::moved(const store::Recording& recording) const {
  return second() / filed(recording).lexically_relative(root_);
}

fs::path Layout::drop_marker(const store::Recording& recording) const {
  return unfiled(recording).replace_extension(drop_extension);
}

bool Layout::is_in_first(const store::Recording& recording) const {
  std::error_code absent;
  return exists(unfiled(recording), absent) || exists(filed(recording), absent);
}

std::optional<UtcTime> Layout::start_in(const fs::path& file, std::string_view extension) {
  std::string stem = file.stem();
  if (file.extension() != extension || stem.size() != stem_for({}).size()) return std::nullopt;
  stem[13] = stem[16] = ':';
  const auto start = parse_rfc3339(stem);
  return start && stem_for(*start) == file.stem() ? start : std::nullopt;
}

std::vector<std::string> Layout::cameras_in(const fs::path& folder) {
  std::vector<std::string> names;
  if (!fs::exists(folder)) return names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    // A disk of its own has a lost+found that we may not read.
    if (entry.is_directory() && access(entry.path().c_str(), R_OK | X_OK) == 0)
      names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

File Layout::open(const store::Recording& recording, bool writable) const {
  const int flags = writable ? O_RDWR : O_RDONLY;
  // A file moves only one way, so looking in this order cannot miss it.
  if (auto file = on_disk([&] { return File(unfiled(recording), flags); })) return std::move(*file);
  if (auto file = on_disk([&] { return File(filed(recording), flags); })) return std::move(*file);
  if (!has_second() || is_in_first(recording)) return {filed(recording), flags};
  if (auto file = on_disk([&] { return File(moved(recording), flags); })) return std::move(*file);
  if (const Result<> there = verify_second(); !there)
    throw std::system_error(std::make_error_code(std::errc::no_such_device), there.error().message);
  return {moved(recording), flags};
}

void Layout::file(const store::Recording& recording) const {
  const fs::path target = filed(recording);
  if (fs::create_directory(target.parent_path())) sync_folder(root_ / recording.camera);
  fs::rename(unfiled(recording), target);
}

void Layout::remove(const store::Recording& recording) const {
  for (const fs::path& path : {unfiled(recording), filed(recording)}) {
    if (fs::is_regular_file(fs::symlink_status(path)) &&
        is_same(read_footage(File(path, O_RDONLY), Depth::header), recording)) {
      fs::remove(path);
    }
  }
}

bool is_same(const std::optional<Footage>& footage, const store::Recording& recording) {
  return footage && footage->label.start == recording.start && footage->label.camera == recording.camera;
}

}  // namespace watchword::archive
