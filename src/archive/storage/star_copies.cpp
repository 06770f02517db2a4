#include "archive/storage/star_copies.hpp"

#include "base/number.hpp"
#include "base/text.hpp"

namespace watchword::archive {

std::filesystem::path StarCopies::path_of(const store::Star& star) const {
  return layout_.root() / star.camera /
         formatted("{}_{}{}", to_epoch_ms(star.range.from), to_epoch_ms(star.range.to), Layout::star_extension);
}

void StarCopies::update(const std::vector<store::Star>& stars) {
  std::map<std::filesystem::path, std::string> notes;
  for (const store::Star& star : stars) notes[path_of(star)] = star.note;
  std::erase_if(seen_, [&](const std::filesystem::path& path) {
    if (notes.contains(path)) return false;
    std::filesystem::remove(path);
    copied_.erase(path);
    return true;
  });
  for (const auto& entry : notes) seen_.insert(entry.first);
  for (const auto& [path, note] : notes) {
    // A camera with no folder has no footage on this node.
    if ((copied_.contains(path) && copied_[path] == note) || !exists(path.parent_path())) continue;
    if (!exists(path) || read_note(path) != note) write_note(path, note);
    copied_[path] = note;
  }
}

std::vector<store::Star> StarCopies::read() const {
  std::vector<store::Star> stars;
  for (const std::string& camera : layout_.cameras()) {
    for (const auto& entry : std::filesystem::directory_iterator(layout_.root() / camera)) {
      const std::string stem = entry.path().stem();
      const auto from = parse_integer(stem.substr(0, stem.find('_')));
      const auto to = parse_integer(stem.substr(stem.find('_') + 1));
      if (entry.path().extension() != Layout::star_extension || !from || !to || *from >= *to) continue;
      // The range matters more than a note that is damaged, or has just gone.
      std::string note = on_disk([&] { return read_note(entry); }).value_or("");
      if (note.contains('\0') || !is_utf8(note)) note.clear();
      stars.push_back({0, camera, {from_epoch_ms(*from), from_epoch_ms(*to)}, note});
    }
  }
  return stars;
}

}  // namespace watchword::archive
