#include "archive/storage/mismatch.hpp"

#include <algorithm>

namespace watchword::archive {
namespace {

std::filesystem::path missing_note(const Layout& layout) { return layout.data() / "recordings.missing"; }
std::filesystem::path unlisted_note(const Layout& layout) { return layout.data() / "recordings.unlisted"; }

bool has_filed_footage(const Layout& layout) {
  const auto has_day = [&](const std::string& camera) {
    return std::ranges::any_of(std::filesystem::directory_iterator(layout.root() / camera), [](const auto& entry) {
      return entry.is_directory() && parse_rfc3339(entry.path().filename().string() + "T00:00:00Z") &&
             !is_empty(entry.path());
    });
  };
  return std::ranges::any_of(layout.cameras(), has_day);
}

Problems mismatch_problems(const Layout& layout, bool missing, bool unlisted) {
  std::error_code ignored;
  Problems problems;
  if (missing || exists(missing_note(layout), ignored)) {
    problems.push_back(
        {"storage.missing", "", "",
         formatted("The database lists footage that is not in {}, so it cannot be played.", layout.root().string()),
         "Stop the server, put back the footage if it was moved, and run `watchword check --repair`."});
  }
  // It is not listed unasked: the stars are lost with the index, so retention might take what they kept.
  if (unlisted || exists(unlisted_note(layout), ignored)) {
    problems.push_back(
        {"storage.unlisted", "", "",
         formatted("{} holds footage that the database does not list, so it cannot be played.", layout.root().string()),
         "Stop the server and run `watchword check --repair`."});
  }
  return problems;
}

}  // namespace

Problems noted_mismatches(const Layout& layout) { return mismatch_problems(layout, false, false); }

Result<Problems> find_mismatches(const Catalog& catalog, store::Database& database) {
  const Layout& layout = catalog.layout();
  const auto filed = on_disk([&] { return has_filed_footage(layout); });
  if (!filed) return std::unexpected(filed.error());
  return (*filed ? database.adopt_recordings() : Result<>())
      .and_then([&] { return catalog.find_filed({.limit = 1}); })
      .transform([&](const std::vector<store::Recording>& oldest) {
        // A crash may have left the only file with a row, and unfiled.
        const bool missing = !*filed && !layout.has_second() && !oldest.empty() &&
                             !std::ranges::contains(catalog.unlisted(), oldest.front());
        const bool unlisted = *filed && oldest.empty();
        // On a disk too full for the note, this run still tells of it.
        if (missing || unlisted)
          std::ignore = on_disk([&] { write_note(missing ? missing_note(layout) : unlisted_note(layout), ""); });
        return mismatch_problems(layout, missing, unlisted);
      });
}

Result<> clear_mismatches(const Layout& layout) {
  return on_disk([&] {
    std::filesystem::remove(missing_note(layout));
    std::filesystem::remove(unlisted_note(layout));
  });
}

}  // namespace watchword::archive
