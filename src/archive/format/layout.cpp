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

std::optional<UtcTime> Layout::start_in(const fs::path& file, std::string_view extension) {
  std::string stem = file.stem();
  if (file.extension() != extension || stem.size() != stem_for({}).size()) return std::nullopt;
  stem[13] = stem[16] = ':';
  const auto start = parse_rfc3339(stem);
  return start && stem_for(*start) == file.stem() ? start : std::nullopt;
}

std::vector<std::string> Layout::cameras() const {
  std::vector<std::string> names;
  if (!fs::exists(root_)) return names;
  for (const fs::directory_entry& entry : fs::directory_iterator(root_)) {
    // A disk of its own has a lost+found that we may not read.
    if (entry.is_directory() && access(entry.path().c_str(), R_OK | X_OK) == 0)
      names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

File Layout::open(const store::Recording& recording) const {
  // A file moves only one way, so looking in this order cannot miss it.
  auto file = on_disk([&] { return File(unfiled(recording), O_RDONLY); });
  return file ? std::move(*file) : File(filed(recording), O_RDONLY);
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
